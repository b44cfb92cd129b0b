//! A small service: runs a script over JSON Lines from standard input, and prints each change.
//!
//! ```sh
//! echo '{"at": "2026-03-04 10:00:05", "page": "/"}' | cargo run --example service
//! ```

use std::error::Error;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use tumblehop::{Change, Data, Options, Step};

const SCRIPT: &str = "
    CREATE TABLE clicks (at TIMESTAMP LATENESS INTERVAL '5' SECOND, page VARCHAR);
    SELECT window_start, page, COUNT(*) AS clicks
    FROM TUMBLE(clicks, at, INTERVAL '1' MINUTE)
    GROUP BY window_start, page
    EMIT EVERY INTERVAL '1' SECOND";

fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_micros() as i64)
}

fn print(step: Step) {
    for change in step.changes() {
        let (verb, row) = match change {
            Change::Insert(row) => ("insert", row),
            Change::Update { after, .. } => ("update", after),
            Change::Delete(row) => ("delete", row),
        };
        let values: Vec<String> = row.values().map(|value| value.to_string()).collect();
        println!("{verb}\t{}", values.join("\t"));
    }
    step.rejected().iter().for_each(|row| eprintln!("rejected: {}", row.message));
    step.warnings().iter().for_each(|warning| eprintln!("{warning}"));
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut live = Options::new().start_clock(now()).discard_results().open(SCRIPT, [])?;
    print(live.last_step());

    // Reading blocks, so it has a thread of its own, and this one can wake for the clock.
    let (sender, lines) = mpsc::sync_channel(1024);
    std::thread::spawn(move || std::io::stdin().lines().try_for_each(|line| sender.send(line)));
    loop {
        let until_wake = live.next_wake().map(|wake| (wake - now()).max(0).unsigned_abs());
        let line = lines.recv_timeout(until_wake.map_or(Duration::MAX, Duration::from_micros));
        print(live.advance_clock(now())?);
        match line {
            Ok(line) => match live.insert("clicks", Data::text(&line?)) {
                Ok(step) => print(step),
                // A row that can't be read has changed nothing.
                Err(error) if error.code() == tumblehop::Code::Data => eprintln!("{error}"),
                Err(error) => return Err(error.into()),
            },
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    print(live.end()?);
    Ok(())
}
