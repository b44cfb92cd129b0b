//! `GENERATE_SERIES`.

use tumblehop_diagnostics::prelude::*;

use super::builder::Builder;
use crate::logical::Series;
use crate::physical::properties::PlanProperties;

pub fn series(_: &mut Builder, series: &Series) -> Result<PlanProperties> {
    match *series {}
}
