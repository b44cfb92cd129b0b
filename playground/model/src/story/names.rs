//! Names that tell a script's windows apart, for titles, sentences and sliders.

use tumblehop_plan::Plan;

use super::scene::Scene;
use crate::wording::line_of;

/// What the engine calls a query that the script does not name.
const UNNAMED: &str = "result";

/// Each is named after its output. Windows that share one add their inputs, or else their place.
pub fn name_scenes(scenes: &mut [Scene], plan: &Plan, script: &str) {
    let output = |scene: &Scene| scene.outputs.iter().min().map(|&it| &plan.outputs[it].name);
    let qualifiers: [&dyn Fn(&Scene) -> String; 2] = [
        &|scene| {
            let inputs = scene.inputs.iter().map(|&input| plan.inputs[input].name.as_str());
            inputs.collect::<Vec<_>>().join(" and ")
        },
        &|scene| line_of(script, scene.span),
    ];
    for position in 0..scenes.len() {
        let scene = &scenes[position];
        let sharing: Vec<_> = scenes.iter().filter(|it| output(it) == output(scene)).collect();
        let name = output(scene).filter(|name| *name != UNNAMED).cloned();
        if sharing.len() == 1 {
            scenes[position].name = if scenes.len() > 1 { output(scene).cloned() } else { name };
            continue;
        }
        let tells_all_apart = |qualifier: &&dyn Fn(&Scene) -> String| {
            let mut texts: Vec<_> = sharing.iter().map(|scene| qualifier(scene)).collect();
            texts.sort_unstable();
            texts.windows(2).all(|pair| pair[0] != pair[1]) && !texts[0].is_empty()
        };
        let qualifier = match qualifiers.into_iter().find(tells_all_apart) {
            Some(qualifier) => qualifier(scene),
            None => format!("window {}", position + 1),
        };
        scenes[position].name = Some(name.map_or(String::new(), |name| name + ", ") + &qualifier);
    }
}
