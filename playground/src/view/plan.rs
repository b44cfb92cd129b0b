//! The Plan tab: the steps of an output's physical plan, as a numbered list.

use model::frame::PlanStep;
use yew::prelude::*;

pub fn plan_list(steps: &[PlanStep]) -> Html {
    html! { <ol class="plan" tabindex="0" aria-label="Steps of the plan">{for steps.iter().map(step)}</ol> }
}

fn step(step: &PlanStep) -> Html {
    let reads: Vec<_> = step.reads.iter().map(usize::to_string).collect();
    let property = |name: &str, text: &str| html! { <><dt>{name}</dt><dd>{text}</dd></> };
    html! {
        <li>
            <strong>{&step.title}</strong>
            if !reads.is_empty() { {format!(", from {}", reads.join(" and "))} }
            <dl>
                {property("Key", &step.key)}
                {property("Watermark", &step.watermark)}
                {property("Final", &step.finality)}
                {property("State", &step.state)}
                if let Some(growth) = &step.growth {
                    <dt>{"Grows"}</dt>
                    <dd class="growth">
                        {&growth.message}
                        if let Some(hint) = &growth.hint { {" "}{hint} }
                    </dd>
                }
                if step.is_per_record { {property("Speed", "takes one record at a time")} }
            </dl>
        </li>
    }
}
