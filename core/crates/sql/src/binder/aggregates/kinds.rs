//! The names of the aggregate functions.

use tumblehop_names::keywords::is_among;
use tumblehop_plan::BivariateStatistic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AggregateKind {
    Count,
    CountDistinct,
    CountIf,
    Sum,
    Avg,
    Min,
    Max,
    BoolAnd,
    BoolOr,
    Variance { sample: bool, root: bool },
    Bivariate(BivariateStatistic),
    Median,
    Percentile { is_continuous: bool },
    Mode,
    First,
    Last,
    AnyValue,
    ArgMin,
    ArgMax,
    StringAgg,
    ArrayAgg,
}

pub const ARRAY_AGG: &str = "ARRAY_AGG COLLECT_LIST";

pub const AGGREGATE_NAMES: [(&str, AggregateKind); 29] = [
    ("COUNT", AggregateKind::Count),
    ("APPROX_COUNT_DISTINCT COUNT_DISTINCT", AggregateKind::CountDistinct),
    ("COUNT_IF COUNTIF", AggregateKind::CountIf),
    ("SUM", AggregateKind::Sum),
    ("AVG", AggregateKind::Avg),
    ("MIN", AggregateKind::Min),
    ("MAX", AggregateKind::Max),
    ("BOOL_AND EVERY LOGICAL_AND", AggregateKind::BoolAnd),
    ("BOOL_OR SOME LOGICAL_OR", AggregateKind::BoolOr),
    ("STDDEV STDDEV_SAMP", AggregateKind::Variance { sample: true, root: true }),
    ("STDDEV_POP", AggregateKind::Variance { sample: false, root: true }),
    ("VARIANCE VAR VAR_SAMP", AggregateKind::Variance { sample: true, root: false }),
    ("VAR_POP", AggregateKind::Variance { sample: false, root: false }),
    ("COVAR_SAMP", AggregateKind::Bivariate(BivariateStatistic::Covariance { sample: true })),
    ("COVAR_POP", AggregateKind::Bivariate(BivariateStatistic::Covariance { sample: false })),
    ("CORR", AggregateKind::Bivariate(BivariateStatistic::Correlation)),
    ("REGR_SLOPE", AggregateKind::Bivariate(BivariateStatistic::Slope)),
    ("REGR_INTERCEPT", AggregateKind::Bivariate(BivariateStatistic::Intercept)),
    ("MEDIAN", AggregateKind::Median),
    (
        "PERCENTILE_CONT QUANTILE_CONT PERCENTILE APPROX_PERCENTILE_CONT",
        AggregateKind::Percentile { is_continuous: true },
    ),
    // In Spark, Trino and DuckDB the approximate ones have the type of their argument.
    (
        "PERCENTILE_DISC QUANTILE_DISC QUANTILE APPROX_PERCENTILE PERCENTILE_APPROX APPROX_QUANTILE",
        AggregateKind::Percentile { is_continuous: false },
    ),
    ("MODE", AggregateKind::Mode),
    ("FIRST_VALUE FIRST", AggregateKind::First),
    ("LAST_VALUE LAST", AggregateKind::Last),
    ("ANY_VALUE", AggregateKind::AnyValue),
    ("ARG_MIN MIN_BY", AggregateKind::ArgMin),
    ("ARG_MAX MAX_BY", AggregateKind::ArgMax),
    ("STRING_AGG LISTAGG", AggregateKind::StringAgg),
    (ARRAY_AGG, AggregateKind::ArrayAgg),
];

pub fn kind(name: &str) -> Option<AggregateKind> {
    AGGREGATE_NAMES.iter().find(|(names, _)| is_among(name, names)).map(|&(_, kind)| kind)
}

pub fn is_aggregate(name: &str) -> bool {
    kind(name).is_some()
}
