//! `GENERATE_SERIES`.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{PhysicalNode, SeriesSpec};

use super::Operator;
use crate::build::Builder;

pub fn build(spec: &SeriesSpec, _: &PhysicalNode, _: &mut Builder) -> Result<Box<dyn Operator>> {
    match *spec {}
}
