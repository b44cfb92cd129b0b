//! A slider over the positions from 0 to `last`.

use web_sys::HtmlInputElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub name: AttrValue,
    pub position: usize,
    pub last: usize,
    /// What a screen reader says for the position.
    pub reading: AttrValue,
    pub onslide: Callback<usize>,
    /// Called with `true` when a pointer presses it, and `false` on release.
    #[prop_or_default]
    pub ondrag: Callback<bool>,
}

#[component]
pub fn Range(props: &Props) -> Html {
    let input = use_node_ref();
    // Yew would set the value before the maximum, and the browser would cut it down to the old one.
    use_effect_with((input.clone(), props.position, props.last), |(input, position, _)| {
        input
            .cast::<HtmlInputElement>()
            .inspect(|input| input.set_value_as_number(*position as f64));
    });
    let oninput = props.onslide.reform(|event: InputEvent| {
        event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize
    });
    let drag = |is_held: bool| props.ondrag.reform(move |_: PointerEvent| is_held);
    html! {
        <input ref={input} type="range" min="0" max={props.last.to_string()} aria-label={&props.name} aria-valuetext={&props.reading} {oninput}
            onpointerdown={drag(true)} onpointerup={drag(false)} onpointercancel={drag(false)} onblur={props.ondrag.reform(|_| false)} />
    }
}
