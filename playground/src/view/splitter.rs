//! The handle between two panes, which resizes the one before it.
//!
//! The size goes straight to the parent's style as `--split`, so that a drag redraws nothing.

use web_sys::Element;
use yew::prelude::*;

/// How far an arrow key moves it, in pixels.
const KEY_STEP: f64 = 24.0;
/// The least that is left of the pane before it, in pixels. The styles limit the pane after it.
const LEAST: f64 = 96.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub name: &'static str,
    /// Whether it stands between two columns.
    pub is_vertical: bool,
}

#[component]
pub fn Splitter(&Props { name, is_vertical }: &Props) -> Html {
    let (node, percent) = (use_node_ref(), use_state_eq(|| 50));
    let handle = Handle { node: node.clone(), is_vertical, percent: percent.setter() };
    let along = move |event: &MouseEvent| {
        f64::from(if is_vertical { event.client_x() } else { event.client_y() })
    };
    let onpointerdown = |event: PointerEvent| {
        event.prevent_default();
        let _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let onpointermove = handle.on(move |handle, event: PointerEvent| {
        let element = handle.node.cast::<Element>()?;
        if element.has_pointer_capture(event.pointer_id()) {
            let (start, _) = handle.extent(&element.previous_element_sibling()?);
            handle.resize(Some(along(&event) - start - handle.extent(&element).1 / 2.0));
        }
        Some(())
    });
    let onkeydown = handle.on(move |handle, event: KeyboardEvent| {
        let size = match (event.key().as_str(), is_vertical) {
            ("ArrowLeft", true) | ("ArrowUp", false) => Some(handle.size()? - KEY_STEP),
            ("ArrowRight", true) | ("ArrowDown", false) => Some(handle.size()? + KEY_STEP),
            ("Enter", _) => None,
            _ => return None,
        };
        event.prevent_default();
        handle.resize(size)
    });
    html! {
        <div ref={node} class="splitter" role="separator" tabindex="0" aria-label={name}
            aria-orientation={if is_vertical { "vertical" } else { "horizontal" }} aria-valuenow={percent.to_string()}
            title="Drag to resize. Double-click to reset."
            {onpointerdown} {onpointermove} {onkeydown}
            onfocus={handle.on(|handle, _| handle.measure())} ondblclick={handle.on(|handle, _| handle.resize(None))} />
    }
}

#[derive(Clone)]
struct Handle {
    node: NodeRef,
    is_vertical: bool,
    /// The share of the room that the pane before has, for a screen reader.
    percent: UseStateSetter<u32>,
}

impl Handle {
    fn on<E: 'static>(&self, act: impl Fn(&Self, E) -> Option<()> + 'static) -> Callback<E> {
        let handle = self.clone();
        Callback::from(move |event| act(&handle, event).unwrap_or_default())
    }

    /// An element's start and length in the direction in which the handle moves.
    fn extent(&self, element: &Element) -> (f64, f64) {
        let bounds = element.get_bounding_client_rect();
        if self.is_vertical {
            (bounds.left(), bounds.width())
        } else {
            (bounds.top(), bounds.height())
        }
    }

    fn size(&self) -> Option<f64> {
        Some(self.extent(&self.node.cast::<Element>()?.previous_element_sibling()?).1)
    }

    /// `None` leaves the size to the styles again.
    fn resize(&self, size: Option<f64>) -> Option<()> {
        let parent = self.node.cast::<Element>()?.parent_element()?;
        match size {
            Some(size) => parent.set_attribute("style", &format!("--split: {}px", size.max(LEAST))),
            None => parent.remove_attribute("style"),
        }
        .ok()?;
        self.measure()
    }

    fn measure(&self) -> Option<()> {
        let (_, room) = self.extent(&self.node.cast::<Element>()?.parent_element()?);
        self.percent.set((100.0 * self.size()? / room).round() as u32);
        Some(())
    }
}
