//! Parses statements by their first words, and recovers at the next one after an error.

mod annotations;

use core::ops::Range;

use tumblehop_diagnostics::prelude::*;

use super::cursor::{MAX_DIAGNOSTICS, Parser, unsupported};
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{InsertQuery, Statement};

/// Words that start a statement in some engine, but none here.
const UNSUPPORTED_STATEMENTS: &str = "ADAPTER ADD ALTER ANALYZE BEGIN CALL COMMENT COMMIT COPY DECLARE \
    DELETE DESC DESCRIBE DROP END EXECUTE EXPLAIN FLUSH GRANT IMPORT LOAD MERGE PRAGMA \
    REMOVE RESET REVOKE ROLLBACK SHOW TRUNCATE UNLOAD UPDATE UPSERT USE";

const FALLBACK_HINT: &str =
    "Look here and just before for a missing comma, parenthesis or quote, or a misspelt keyword.";

impl Parser<'_> {
    pub(super) fn statements(&mut self) -> Vec<Statement> {
        let mut statements = Vec::new();
        loop {
            // RisingWave's FLUSH waits until inserted rows show, which here they do at once.
            while self.eat(";") || self.eat("FLUSH ;") || self.statement_set_boundary() {}
            if self.kind(0) == TokenKind::End {
                if let Some(start) = self.statement_set {
                    let error = Diagnostic::error(Code::Syntax, "This statement set has no end.");
                    self.record_error(
                        error.with_hint("Write END; after its last INSERT.").at(start),
                    );
                }
                return statements;
            }
            let (start, earlier_errors) = (self.at, self.errors.len());
            self.defines = None;
            let parsed = match self.peek_annotation() {
                true => self.annotation(&mut statements).map(|()| None),
                false => self.statement().map(Some),
            };
            match parsed.and_then(|statement| self.end_statement().map(|()| statement)) {
                Ok(statement) => statements.extend(statement),
                Err(error) => {
                    let failed_at = self.at;
                    statements.push(self.recover(start, error.code()));
                    self.report_with_hint(error, start..self.at, failed_at, earlier_errors);
                }
            }
        }
    }

    /// Takes the start or the end of a statement set, which only groups its statements.
    fn statement_set_boundary(&mut self) -> bool {
        let start = self.span();
        if self.statement_set.is_some() {
            let has_ended = self.eat("END");
            self.statement_set.take_if(|_| has_ended);
            return has_ended;
        }
        if self.eat("EXECUTE STATEMENT SET BEGIN") || self.eat("BEGIN STATEMENT SET") {
            self.statement_set = Some(self.span_since(start));
            self.sign_of_flink = self.sign_of_flink.or(self.statement_set);
        }
        self.statement_set.is_some()
    }

    fn statement(&mut self) -> Result<Statement> {
        if self.peek("CREATE") {
            self.create()
        } else if self.peek("ATTACH") {
            self.attach()
        } else if self.peek("INSERT") {
            self.insert()
        } else if self.eat("SET") {
            self.setting()
        } else if self.peek_any(0, "SELECT WITH VALUES TABLE (") {
            self.query().map(Statement::Query)
        } else if self.peek_any(0, UNSUPPORTED_STATEMENTS) {
            let changes_rows = self.peek_any(0, "UPDATE DELETE UPSERT MERGE");
            let hint =
                if changes_rows { "Send the change as a row with an _op field." } else { "" };
            let name = format!("The {} statement", self.text(0).to_ascii_uppercase());
            Err(unsupported(&name, hint, self.span()))
        } else {
            self.reject_unsupported(&[(
                "FROM",
                "A query that starts with FROM",
                "Start with SELECT.",
            )])?;
            Err(self.expected("a statement, such as SELECT or CREATE"))
        }
    }

    fn end_statement(&mut self) -> Result<()> {
        if self.at_statement_end() { Ok(()) } else { Err(self.expected("`;` or another clause")) }
    }

    /// Records the error that ended a statement, and finds a hint for it if it has none.
    #[inline(never)]
    fn report_with_hint(
        &mut self,
        error: Diagnostic,
        statement: Range<usize>,
        failed_at: usize,
        earlier_errors: usize,
    ) {
        if error.hint().is_some() || self.errors.len() == MAX_DIAGNOSTICS {
            return self.record_error(error);
        }
        let Some(hint) = self.repair(statement, failed_at) else {
            return self.record_error(error.with_hint(FALLBACK_HINT));
        };
        // The repair removes the statement's other errors too, so they only follow from this one.
        self.errors.truncate(earlier_errors);
        self.record_error(error.with_hint(hint));
    }

    /// Panic-mode recovery: skips to the end of the statement that began at `start`, and failed with `code`.
    fn recover(&mut self, start: usize, code: Code) -> Statement {
        let defines = self.defines.take();
        // What a FLEX, a module or a splitter defines is somewhere among its words.
        let is_unsupported = defines.is_none() && code == Code::Unsupported;
        self.at = start;
        let may_define = is_unsupported && self.peek_any(0, "CREATE DECLARE LOAD IMPORT");
        let has_blocks = may_define && !self.peek("DECLARE RECURSIVE");
        let (mut names, mut block_depth, mut is_in_dollar_quotes) = (Vec::new(), 0_usize, false);
        loop {
            if has_blocks && self.peek_any(0, "BEGIN DECLARE") {
                block_depth += 1;
            } else if self.peek("END ;") {
                block_depth = block_depth.saturating_sub(1);
            }
            is_in_dollar_quotes ^= self.peek("$$");
            if may_define && self.peek_name(0) {
                names.push(self.take_name());
            } else {
                self.advance();
            }
            if self.kind(0) == TokenKind::End
                || (block_depth == 0 && !is_in_dollar_quotes && self.at_statement_end())
            {
                break;
            }
        }
        let is_input = matches!(defines, Some((_, true)));
        names.extend(defines.map(|(name, _)| name));
        Statement::Unparsed { names, is_input }
    }

    fn insert(&mut self) -> Result<Statement> {
        let start = self.span();
        self.reject_unsupported(&[
            ("INSERT OVERWRITE", "", ""),
            ("INSERT OR", "INSERT OR REPLACE", ""),
        ])?;
        self.expect("INSERT INTO")?;
        let table = self.table_name()?;
        let has_columns = self.peek("(") && !self.peek_query();
        let columns = if has_columns { self.column_names()? } else { Vec::new() };
        if self.peek_any(0, "SELECT WITH TABLE (") {
            // If the query has an error, what reads the sink reports none of its own.
            self.defines = Some((table.clone(), false));
            return Ok(Statement::InsertQuery(InsertQuery {
                sink: table,
                columns,
                query: self.query()?,
            }));
        }
        let rows = self.values()?;
        self.reject_unsupported(&[("ON CONFLICT", "", ""), ("RETURNING", "", "")])?;
        Ok(Statement::Insert { table, columns, rows, span: self.span_since(start) })
    }
}
