//! Derives the engine's configuration from a script and the way in which it is run.

use tumblehop_diagnostics::prelude::*;
use tumblehop_runtime::Config;

use crate::options::{LiveOptions, RunMode};
use crate::prepared::PreparedScript;
use crate::program::find_output;

/// Fails if `run_mode` asks for an output that the script does not have. The error is not located.
pub fn engine_config(prepared: &PreparedScript, run_mode: &RunMode) -> Result<Config> {
    let (plan, options, live) = (&prepared.bound.plan, &prepared.program.options, run_mode.live());
    Ok(Config {
        outputs: match run_mode {
            RunMode::Output(name) => vec![find_output(plan, name.as_deref())?],
            // What is neither kept nor reported need not be computed.
            RunMode::Live(LiveOptions { discard: true, .. }) => {
                (0..plan.outputs.len()).filter(|&output| plan.outputs[output].reported).collect()
            }
            _ => (0..plan.outputs.len()).collect(),
        },
        store: !live.is_some_and(|live| live.discard),
        report_changes: live.is_some(),
        retain: live.and_then(|live| live.retain),
        idle: live.and_then(|live| live.idle),
        max_ahead: live.and_then(|live| live.max_ahead),
        trace: live.is_some_and(|live| live.trace),
        limits: options.limits,
        zones: options.zones,
        date_order: prepared.bound.time_options.date_order,
    })
}
