//! Names that tell a script's windows apart, for titles, sentences and sliders.

use tumblehop_plan::Plan;

use super::stage::StageHistory;
use crate::wording::line_of;

/// What the engine calls a query that the script does not name.
const UNNAMED: &str = "result";

/// Each is named after its output. Windows that share one add their inputs, or else their place.
pub fn name_stages(stages: &mut [StageHistory], plan: &Plan, script: &str) {
    let output =
        |stage: &StageHistory| stage.outputs.iter().min().map(|&it| &plan.outputs[it].name);
    let qualifiers: [&dyn Fn(&StageHistory) -> String; 2] = [
        &|stage| {
            let inputs = stage.inputs.iter().map(|&input| plan.inputs[input].name.as_str());
            inputs.collect::<Vec<_>>().join(" and ")
        },
        &|stage| line_of(script, stage.span),
    ];
    for position in 0..stages.len() {
        let stage = &stages[position];
        let sharing: Vec<_> = stages.iter().filter(|it| output(it) == output(stage)).collect();
        let name = output(stage).filter(|name| *name != UNNAMED).cloned();
        if sharing.len() == 1 {
            stages[position].name = if stages.len() > 1 { output(stage).cloned() } else { name };
            continue;
        }
        let distinguishes_all = |qualifier: &&dyn Fn(&StageHistory) -> String| {
            let mut texts: Vec<_> = sharing.iter().map(|stage| qualifier(stage)).collect();
            texts.sort_unstable();
            texts.windows(2).all(|pair| pair[0] != pair[1]) && !texts[0].is_empty()
        };
        let qualifier = match qualifiers.into_iter().find(distinguishes_all) {
            Some(qualifier) => qualifier(stage),
            None => format!("window {}", position + 1),
        };
        stages[position].name = Some(name.map_or(String::new(), |name| name + ", ") + &qualifier);
    }
}
