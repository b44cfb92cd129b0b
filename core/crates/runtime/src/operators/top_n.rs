//! Top-N.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{PhysicalNode, TopNSpec};

use super::Operator;
use crate::build::Builder;

pub fn build(spec: &TopNSpec, _: &PhysicalNode, _: &mut Builder) -> Result<Box<dyn Operator>> {
    match *spec {}
}
