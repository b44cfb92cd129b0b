//! Snapshots that are wrong but have the right checksum. This reads and writes them by `docs/stored.md`,
//! apart from the engine's code.

use fastrand::Rng;
use tumblehop_data::Records;
use tumblehop_diagnostics::{Code, Result};
use tumblehop_runtime::Config;

use super::{Saveable, Scenario};
use crate::harness::{Action, each_seed, plan, split_into_transactions};

const HEADER: &[u8] = b"tumblehop snapshot\n\x01";

#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    name: String,
    rows: usize,
    /// The label, type and values of each.
    columns: Vec<(String, String, Vec<u8>)>,
}

fn read_number(bytes: &mut &[u8]) -> usize {
    let digits = bytes.split_off(..=bytes.iter().position(|&byte| byte < 0x80).unwrap()).unwrap();
    digits.iter().rev().fold(0, |number, digit| number << 7 | usize::from(digit & 0x7f))
}

fn read_bytes(bytes: &mut &[u8]) -> Vec<u8> {
    let length = read_number(bytes);
    bytes.split_off(..length).unwrap().to_vec()
}

fn read_text(bytes: &mut &[u8]) -> String {
    String::from_utf8(read_bytes(bytes)).unwrap()
}

pub fn tables(snapshot: &[u8]) -> Vec<Table> {
    let (bytes, mut tables) =
        (&mut snapshot[..snapshot.len() - 4].strip_prefix(HEADER).unwrap(), vec![]);
    while !bytes.is_empty() {
        let (name, rows, width) = (read_text(bytes), read_number(bytes), read_number(bytes));
        let columns = (0..width).map(|_| (read_text(bytes), read_text(bytes), read_bytes(bytes)));
        tables.push(Table { name, rows, columns: columns.collect() });
    }
    tables
}

fn number(number: u128) -> Vec<u8> {
    match number >> 7 {
        0 => vec![number as u8],
        rest => [vec![number as u8 | 0x80], self::number(rest)].concat(),
    }
}

fn snapshot(tables: &[Table]) -> Vec<u8> {
    let counted = |bytes: &[u8]| [&number(bytes.len() as u128), bytes].concat();
    let mut bytes = HEADER.to_vec();
    for Table { name, rows, columns } in tables {
        bytes.extend(counted(name.as_bytes()));
        bytes.extend([*rows, columns.len()].iter().flat_map(|&count| number(count as u128)));
        for (label, ty, values) in columns {
            bytes.extend([label.as_bytes(), ty.as_bytes(), values].into_iter().flat_map(counted));
        }
    }
    let shift = |crc: u32, _| crc >> 1 ^ if crc & 1 == 1 { 0xedb8_8320 } else { 0 };
    let crc = !bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    [bytes, crc.to_le_bytes().into()].concat()
}

/// Replaces one number, so that the column can still be read.
fn change_number(rng: &mut Rng, values: &mut Vec<u8>) {
    let mut numbers: Vec<Vec<u8>> =
        values.split_inclusive(|&byte| byte < 0x80).map(Vec::from).collect();
    let (at, minutes) = (rng.usize(..numbers.len()), 120_000_000 * rng.u128(..20));
    let codes =
        [0, 1, rng.u128(..12), minutes + rng.u128(1..3), (1 << rng.u32(..66)) + rng.u128(..3) - 1];
    numbers[at] = number(codes[rng.usize(..codes.len())]);
    *values = numbers.concat();
}

/// `others` are from other steps of the same run, so that each is valid on its own.
fn damage(rng: &mut Rng, tables: &mut Vec<Table>, others: &[Table]) {
    let at = rng.usize(..tables.len());
    match rng.u8(..8) {
        0 if tables.len() > 1 => drop(tables.remove(at)),
        1..=3 => {
            // With the other tables of that step, which may refer to each other.
            let first = rng.usize(..others.len());
            for other in others[first..].iter().take(rng.usize(1..4)) {
                tables.retain(|table| table.name != other.name);
                tables.push(other.clone());
            }
        }
        _ if tables[at].columns.is_empty() => tables[at].rows += 1,
        _ => {
            let column = rng.usize(..tables[at].columns.len());
            let (_, ty, values) = &mut tables[at].columns[column];
            if ty == "DOUBLE" || rng.u8(..8) == 0 {
                let at = rng.usize(..values.len());
                values[at] = [0, 0x7f, 0xff, rng.u8(..)][rng.usize(..4)];
            } else {
                change_number(rng, values);
            }
        }
    }
}

/// Goes on to the end, and saves on the way.
fn carry_on(damaged: &mut Saveable, transactions: &[&[Action]]) -> Result<()> {
    for transaction in transactions {
        let engine = &mut damaged.run.engine;
        for action in *transaction {
            match *action {
                Action::Clock(time) => engine.advance_clock(time)?,
                Action::Watermark { input, time } => engine.advance_watermark(input, time)?,
                Action::Record { input, operation, ref values } => {
                    let columns =
                        values.iter().map(|value| vec![engine.pool_mut().cell(value)]).collect();
                    let records =
                        Records { operations: vec![operation], columns, indexes: vec![0] };
                    engine.feed(input, &records, 0..1)?;
                }
            }
        }
        engine.commit()?;
        engine.sweep(|_| {});
    }
    damaged.shown();
    damaged.save();
    damaged.run.engine.end()
}

#[test]
fn no_damage_brings_the_engine_down_at_restore_or_later() {
    let (mut tried, mut restored) = (0, 0);
    each_seed(40, |rng| {
        let Scenario { script, mut config, actions } = Scenario::random(rng);
        (config.limits.memory_bytes, config.limits.result_rows) = (4 << 20, 5000);
        let (plan, transactions) = (plan(&script), split_into_transactions(rng, &actions));
        let mut run = Saveable::new(&plan, Config { limits: Default::default(), ..config.clone() });
        let mut steps = Vec::new();
        for transaction in &transactions {
            run.run.transact(transaction);
            if run.is_too_large() {
                return;
            }
            steps.push(tables(&run.save()));
        }
        assert_eq!(snapshot(&steps[steps.len() - 1]), run.save());
        run.config.limits = config.limits;
        let others = steps.concat();
        for _ in 0..8 {
            let step = rng.usize(..steps.len());
            let mut tables = steps[step].clone();
            (0..rng.u8(1..4)).for_each(|_| damage(rng, &mut tables, &others));
            tried += 1;
            if let Err(error) = run.restore(&snapshot(&tables), 1) {
                assert!(matches!(error.code(), Code::Snapshot | Code::Limit), "{error}");
                continue;
            }
            restored += 1;
            if run.run.engine.has_ended() {
                continue;
            }
            // From an earlier step too, so that rows come again.
            if let Err(error) =
                carry_on(&mut run, &transactions[step.saturating_sub(rng.usize(..4))..])
            {
                assert_eq!(error.code(), Code::Limit, "{error}");
            }
        }
    });
    assert!(tried < 100 || restored * 3 > tried, "only {restored} of {tried} got past the reader");
}
