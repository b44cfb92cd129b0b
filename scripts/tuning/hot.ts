/**
 * The code that rows spend their time in, which is optimised for speed. All the rest is optimised
 * for size, and runs up to twice as slowly. A function is hot if its path contains one of these.
 */
export const HOT = [
  // Parsing
  'tumblehop::data::names::is_listed',
  'tumblehop::syntax::parser::Parser::sees_at',
  'tumblehop::syntax::parser::Parser::sees_any',
  // Reading
  'tumblehop::format::text::TextReader::scan',
  'tumblehop::format::text::delimited',
  'tumblehop::format::text::grid',
  'tumblehop::format::text::json::Cursor',
  'tumblehop::format::text::token',
  'tumblehop::format::text::unread',
  'tumblehop::format::typing::loader::Loader::load',
  'tumblehop::format::typing::quick',
  'tumblehop::format::piece::Piece::values',
  'tumblehop::data::parse::timestamp::fixed_width',
  'tumblehop::data::pool::Pool::add',
  'tumblehop::data::pool::Pool::compare',
  'tumblehop::data::pool::Pool::text',
  // Running
  'tumblehop::engine::pipeline::Engine::feed',
  'tumblehop::data::batch',
  'tumblehop::engine::source::Source::take',
  'tumblehop::engine::state::forest',
  'tumblehop::engine::state::keyed',
  'tumblehop::engine::state::order',
  'tumblehop::engine::state::rows',
  'tumblehop::engine::accumulate::Accumulators::update',
  'tumblehop::engine::accumulate::Accumulators::combine',
  'tumblehop::engine::accumulate::Changes',
  'tumblehop::engine::accumulate::best::Extreme',
  'tumblehop::engine::accumulate::exact_sum::ExactSum::add',
  'tumblehop::engine::accumulate::sums',
  'tumblehop::engine::operators::assign::Assign',
  'tumblehop::engine::operators::filter',
  'tumblehop::engine::operators::fixed_aggregate',
  'tumblehop::engine::operators::retain_inserts',
  'tumblehop::engine::operators::session_aggregate',
  'tumblehop::engine::operators::sessions::Sessions::place',
  'tumblehop::engine::operators::slices',
  'tumblehop::engine::operators::slide',
  'tumblehop::engine::operators::window_rows',
  'tumblehop::expr::evaluate::Step::run',
  'tumblehop::expr::evaluate::Step::row_by_row',
  'tumblehop::expr::kernel::Call::text',
  // Giving the result
  'tumblehop::engine::sink::Sink::read',
  'tumblehop_wasm::export::Exporter',
];
