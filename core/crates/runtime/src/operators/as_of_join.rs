//! As-of joins.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{AsOfJoinSpec, PhysicalNode};

use super::Operator;
use crate::build::Builder;

pub fn build(spec: &AsOfJoinSpec, _: &PhysicalNode, _: &mut Builder) -> Result<Box<dyn Operator>> {
    match *spec {}
}
