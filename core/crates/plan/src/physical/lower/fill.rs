//! `GROUP BY … FILL`.

use tumblehop_diagnostics::prelude::*;

use super::builder::Builder;
use crate::logical::Fill;
use crate::physical::properties::PlanProperties;

pub fn fill(_: &mut Builder, _: PlanProperties, fill: &Fill) -> Result<PlanProperties> {
    match *fill {}
}
