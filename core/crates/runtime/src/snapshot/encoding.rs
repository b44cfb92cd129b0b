//! The bytes of numbers, texts and one column's values. Each value takes at least one byte.

use crc::{CRC_32_ISO_HDLC, Crc, Table};
use tumblehop_data::{Cell, Pool, Type};
use tumblehop_diagnostics::prelude::*;

use super::Column;
use crate::state::entry_or_default;

/// The code of NULL, in every column but one of doubles.
const NULL: u128 = 0;
/// The code before a text that its column has not had yet. Higher codes count the earlier texts.
const NEW_TEXT: u128 = 1;
/// A NaN that no cell holds.
const NULL_DOUBLE: u64 = u64::MAX;

pub fn checksum(bytes: &[u8]) -> u32 {
    // The tables are built here: as constants they would add 16 kB to the wasm, which gzip can't shrink.
    Crc::<u32, Table<16>>::new(core::hint::black_box(&CRC_32_ISO_HDLC)).checksum(bytes)
}

/// Unsigned LEB128.
pub fn write_number(out: &mut Vec<u8>, mut number: u128) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub fn write_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    write_number(out, bytes.len() as u128);
    out.extend_from_slice(bytes);
}

/// Two decimals can be further apart than 128 bits hold.
fn stores_differences(ty: Type) -> bool {
    !matches!(ty, Type::Decimal { .. })
}

/// Writes the `rows` of `cells`. `codes`, by pool entry, is scratch space that is all 0 between calls.
pub fn write_values(
    out: &mut Vec<u8>,
    column: &Column,
    (cells, rows): (&[Cell], &[u32]),
    pool: &Pool,
    codes: &mut Vec<u32>,
) {
    let in_order = rows.iter().map(|&row| cells[row as usize]);
    if column.ty == Type::Double {
        for cell in in_order {
            let bits = if cell.is_null() { NULL_DOUBLE } else { cell.as_double().to_bits() };
            out.extend_from_slice(&bits.to_le_bytes());
        }
    } else if column.range().is_some() {
        let mut base = 0;
        for cell in in_order {
            if cell.is_null() {
                write_number(out, NULL);
                continue;
            }
            let value = pool.exact(cell);
            let difference = value - base;
            write_number(out, ((difference << 1) ^ (difference >> 127)) as u128 + 1);
            base = if stores_differences(column.ty) { value } else { 0 };
        }
    } else {
        let mut last_code = NEW_TEXT as u32;
        for cell in in_order {
            match cell.entry().map(|entry| entry_or_default(codes, entry)) {
                None => write_number(out, NULL),
                Some(code @ 0) => {
                    last_code += 1;
                    *code = last_code;
                    write_number(out, NEW_TEXT);
                    write_bytes(out, pool.text(cell).as_bytes());
                }
                Some(&mut code) => write_number(out, code.into()),
            }
        }
        cells.iter().filter_map(|cell| cell.entry()).for_each(|entry| codes[entry as usize] = 0);
    }
}

/// What is left to read. Each method returns `None` if that is not what it expects.
#[derive(Clone, Copy)]
pub struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn number(&mut self) -> Option<u128> {
        let mut number = 0;
        for shift in (0..128).step_by(7) {
            let byte = *self.0.split_off_first()?;
            number |= u128::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    pub fn length(&mut self) -> Option<usize> {
        self.number()?.try_into().ok()
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.length()?;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.bytes()?).ok()
    }

    /// All that is left, as `rows` values of `column`. It stops early once `pool` has `most_text` bytes.
    pub fn values(
        mut self,
        column: &Column,
        rows: usize,
        pool: &mut Pool,
        most_text: usize,
    ) -> Option<Vec<Cell>> {
        let mut cells = Vec::with_capacity(rows.min(self.0.len()));
        let (range, mut base, mut texts) = (column.range(), 0i128, Vec::new());
        while cells.len() < rows && pool.bytes() <= most_text {
            if column.ty == Type::Double {
                cells.push(match u64::from_le_bytes(self.0.split_off(..8)?.try_into().ok()?) {
                    NULL_DOUBLE => Cell::NULL,
                    bits => Cell::double(f64::from_bits(bits)),
                });
                continue;
            }
            cells.push(match (self.number()?, &range) {
                (NULL, _) => (!column.is_count).then_some(Cell::NULL)?,
                (code, Some(range)) => {
                    let difference = ((code - 1) >> 1) as i128 ^ -(((code - 1) & 1) as i128);
                    let value = base.checked_add(difference).filter(|it| range.contains(it))?;
                    base = if stores_differences(column.ty) { value } else { 0 };
                    pool.intern_exact(value)
                }
                (NEW_TEXT, None) => {
                    texts.push(pool.intern(self.text()?));
                    texts[texts.len() - 1]
                }
                (code, None) => *texts.get(usize::try_from(code - NEW_TEXT - 1).ok()?)?,
            });
        }
        (cells.len() == rows && self.0.is_empty()).then_some(cells)
    }
}
