//! The enums and flags that cross between Rust and JavaScript.
//!
//! This is their only definition. `scripts/package.ts` turns wasm-bindgen's declarations of them
//! into `../generated/enums.ts`, and the bundler inlines their values.

use tumblehop_data::Type;
use tumblehop_driver::Progress;
use wasm_bindgen::prelude::*;

/// Exports an enum of the core, which does not depend on wasm-bindgen. It fails to compile unless
/// both have the same variants with the same values.
macro_rules! export_enum {
    ($(#[$doc:meta])* $name:ident = $core:ty { $($variant:ident),* }) => {
        $(#[$doc])*
        #[wasm_bindgen]
        #[derive(Clone, Copy)]
        pub enum $name { $($variant),* }

        impl From<$name> for $core {
            fn from(exported: $name) -> Self {
                match exported { $($name::$variant => Self::$variant),* }
            }
        }

        impl From<$core> for $name {
            fn from(original: $core) -> Self {
                match original { $(<$core>::$variant => Self::$variant),* }
            }
        }

        const _: () = { $(assert!($name::$variant as u8 == <$core>::$variant as u8);)* };
    };
}

export_enum! {
    /// What the double in an input's cell stands for.
    Kind = tumblehop_formats::Kind {
        Missing, Null, Number, Text, Date, Boolean, Digits, Nested, Invalid, Integer, Micros,
        Unsupported, Deferred
    }
}

export_enum! {
    /// What a write does with its rows.
    Verb = tumblehop_formats::WriteMode { Insert, Update, Upsert, Delete, Apply }
}

export_enum! {
    /// What happened to an output's row. An update is a `Before` followed by its `After`.
    Op = tumblehop_data::Op { Insert, Delete, Before, After }
}

/// What a source returns in place of a count of rows or bytes.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum SourceStatus {
    /// Reading failed, and the source holds the error.
    Error = -1,
    /// No data has arrived yet.
    Waiting = -2,
    /// No data has arrived for a while, so the engine should proceed with what it has.
    Paused = -3,
    End = -4,
}

/// The bits of what a source of rows returns once it has loaded a batch.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum BatchFlag {
    Last = 1,
    NewFields = 2,
    NewTexts = 4,
    NewDictionary = 8,
    HasRecordErrors = 16,
    HasWarnings = 32,
    /// The batch's row count is multiplied by this, which puts it above the flags.
    RowCountUnit = 64,
}

/// Positions in the buffer with which a live pipeline responds.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum ResponseField {
    Flags,
    /// The doubles in the whole response.
    Length,
    /// When the wall clock must next be read, in milliseconds from 1970.
    NextWake,
    /// Where the changes begin.
    Changes,
}

/// The bits of `ResponseField::Flags`.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum ResponseFlag {
    Failed = 1,
    HasReport = 2,
    NewSchemas = 4,
    NewDictionary = 8,
    NewTexts = 16,
    /// The next write needs the wall clock's time.
    NeedsNow = 32,
}

/// How far a replay has come.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum ReplayStatus {
    Working,
    /// A source has no data yet.
    Waiting,
    Done,
}

impl From<Progress> for ReplayStatus {
    fn from(progress: Progress) -> Self {
        match progress {
            Progress::Working => Self::Working,
            Progress::Waiting(_) => Self::Waiting,
            Progress::Done => Self::Done,
        }
    }
}

/// A SQL type without its parameters.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum TypeTag {
    Null,
    Boolean,
    BigInt,
    Double,
    Decimal,
    Varchar,
    Date,
    Timestamp,
    Interval,
    Months,
    /// An array, row or map.
    Nested,
}

/// A type's tag, precision and scale. The last two are 0 unless it is a DECIMAL.
pub type EncodedType = [u8; 3];

const UNPARAMETERISED_TYPES: [(TypeTag, Type); 8] = [
    (TypeTag::Boolean, Type::Boolean),
    (TypeTag::BigInt, Type::BigInt),
    (TypeTag::Double, Type::Double),
    (TypeTag::Varchar, Type::Varchar),
    (TypeTag::Date, Type::Date),
    (TypeTag::Timestamp, Type::Timestamp),
    (TypeTag::Interval, Type::Interval),
    (TypeTag::Months, Type::Months),
];

pub fn encode_type(ty: Type) -> EncodedType {
    if let Type::Decimal { precision, scale } = ty {
        return [TypeTag::Decimal as u8, precision, scale];
    }
    if ty.is_nested() {
        return [TypeTag::Nested as u8, 0, 0];
    }
    let found = UNPARAMETERISED_TYPES.iter().find(|&&(_, known)| known == ty);
    [found.map_or(TypeTag::Null, |&(tag, _)| tag) as u8, 0, 0]
}

/// The tag of a nested type does not say what it holds.
pub fn decode_type([tag, precision, scale]: EncodedType) -> Type {
    if tag == TypeTag::Decimal as u8 {
        return Type::Decimal { precision, scale };
    }
    if tag == TypeTag::Nested as u8 {
        return Type::array(Type::Null);
    }
    let found = UNPARAMETERISED_TYPES.iter().find(|&&(known, _)| known as u8 == tag);
    found.map_or(Type::Null, |&(_, ty)| ty)
}
