//! `GROUP BY … FILL`.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{FillSpec, PhysicalNode};

use super::Operator;
use crate::build::Builder;

pub fn build(spec: &FillSpec, _: &PhysicalNode, _: &mut Builder) -> Result<Box<dyn Operator>> {
    match *spec {}
}
