//! Gets a script ready to run: finds each input's data, surveys what needs it, and binds.

use alloc::rc::Rc;

use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Data, Dialect, Origin, Positional, Reader, SchemaInference};
use tumblehop_names as names;
use tumblehop_plan::Relation;
use tumblehop_sql::{Adapter, AdapterFormat, Bound, Undeclared};

use crate::options::{Inputs, Options};
use crate::program::{Program, open_input};
use crate::source::{Part, Progress};
use crate::{files, inference_hints};

pub struct Setup<'a> {
    pub program: Rc<Program>,
    /// Those of one input are in the order in which they are read.
    pub parts: Vec<Part<'a>>,
    pub undeclared: Vec<Undeclared>,
    /// Until [`Setup::bind`], as if the undeclared inputs were empty.
    pub bound: Bound,
    /// An error for each adapter whose files are missing.
    pub missing_files: Vec<Diagnostic>,
    /// Warnings about supplied data that the script does not read.
    unused_data: Vec<Diagnostic>,
    declared: usize,
}

impl<'a> Setup<'a> {
    pub fn new(script: &str, inputs: Inputs<'a>, options: Options) -> Self {
        let program = Rc::new(Program::new(script, options));
        let declared = program.declared_inputs();
        let position =
            |name: &str| names::find(name, declared.iter().map(String::as_str)).position();
        let undeclared = inputs.iter().filter(|(name, _)| position(name).is_none());
        let undeclared: Vec<_> = undeclared.map(|(name, _)| open_input(name)).collect();
        let bound = program.bind(&undeclared);
        let mut setup = Self {
            program,
            parts: Vec::new(),
            undeclared,
            bound,
            missing_files: Vec::new(),
            unused_data: Vec::new(),
            declared: declared.len(),
        };

        let mut unused = Vec::new();
        for (supplied, (name, data)) in inputs.into_iter().enumerate() {
            let inputs = &setup.bound.plan.inputs;
            let Some(input) =
                names::find(&name, inputs.iter().map(|input| input.name.as_str())).position()
            else {
                continue;
            };
            if setup.is_unused(input) {
                unused.push(name);
            } else {
                let adapter =
                    setup.bound.adapters.iter().find(|adapter| adapter.input == input).cloned();
                setup.add_part(input, supplied, None, data, adapter);
            }
        }
        setup.add_files();
        for name in &unused {
            setup.doubt_unused(name);
        }
        setup
    }

    pub fn is_declared(&self, input: usize) -> bool {
        input < self.declared
    }

    /// Whether an input is undeclared, and certainly not read.
    fn is_unused(&self, input: usize) -> bool {
        let Bound { plan, diagnostics, .. } = &self.bound;
        let is_it =
            |node: usize| matches!(plan.nodes[node].relation, Relation::Input(it) if it == input);
        let read = plan.nodes.iter().flat_map(|node| node.relation.sources());
        !self.is_declared(input)
            && self.program.first_error(diagnostics).is_ok()
            && !read.chain(plan.outputs.iter().map(|output| output.node)).any(is_it)
    }

    /// Data that nothing reads is harmless, unless it was meant for an input that now has none.
    fn doubt_unused(&mut self, name: &str) {
        let declared = self.bound.plan.inputs.iter().take(self.declared).enumerate();
        let mut empty =
            declared.filter(|(input, _)| self.parts.iter().all(|part| part.input != *input));
        if let Some((_, first)) = empty.next() {
            let others = empty.map(|(_, input)| input.name.as_str());
            let near =
                names::suggest(name, others.chain([first.name.as_str()])).unwrap_or(&first.name);
            let warning = Diagnostic::warning(
                Code::UnknownTable,
                format!("The script does not read the rows supplied as {name}."),
            );
            let hint =
                format!("The input {near} has no rows. Did you mean to supply them as {near}?");
            self.unused_data.push(warning.with_hint(hint).in_input(name));
        }
    }

    fn add_files(&mut self) {
        let supplied: Vec<usize> = self.parts.iter().map(|part| part.input).collect();
        for adapter in
            self.bound.adapters.clone().iter().filter(|adapter| !supplied.contains(&adapter.input))
        {
            let name = &self.bound.plan.inputs[adapter.input].name;
            match files::open_all(adapter, name, self.program.options.files.as_deref()) {
                Ok(files) => {
                    for (file, data) in files {
                        self.add_part(
                            adapter.input,
                            usize::MAX,
                            Some(file),
                            data,
                            Some(adapter.clone()),
                        );
                    }
                }
                Err(error) => self.missing_files.push(error),
            }
        }
    }

    fn add_part(
        &mut self,
        input: usize,
        supplied: usize,
        file: Option<String>,
        data: Data<'a>,
        adapter: Option<Adapter>,
    ) {
        let origin = Origin { file, ..self.origin(input) };
        let reader = Reader::new(self.dialect(input, adapter.as_ref()));
        let survey = (!self.is_declared(input)).then(SchemaInference::default);
        self.parts.push(Part {
            input,
            supplied,
            origin,
            data,
            adapter,
            reader,
            survey,
            is_surveyed: false,
        });
    }

    /// How messages name an input.
    pub fn origin(&self, input: usize) -> Origin {
        Origin {
            input: self.bound.plan.inputs[input].name.clone(),
            file: None,
            setting_names: self.program.options.limits.setting_names,
        }
    }

    /// Has every source inferred before it is loaded, so that loading never has to start again.
    pub fn infer_all_sources(&mut self) {
        for part in &mut self.parts {
            part.survey.get_or_insert_default();
        }
    }

    /// What the script declares about the format of an input's text.
    pub fn dialect(&self, input: usize, adapter: Option<&Adapter>) -> Dialect {
        if !self.is_declared(input) {
            return Dialect::default();
        }
        let input = &self.bound.plan.inputs[input];
        let name_if = |is_wanted: bool| is_wanted.then(|| input.name.clone());
        let delimited = adapter.filter(|adapter| adapter.format == AdapterFormat::Delimited);
        Dialect {
            columns: input.columns.iter().map(|column| column.name.clone()).collect(),
            element: name_if(adapter.is_some_and(|adapter| adapter.match_stream_name)),
            positional: delimited.map(|adapter| Positional {
                delimiter: adapter.delimiter,
                has_header: adapter.has_header,
                stream_name: name_if(adapter.expect_stream_name_opcode),
            }),
        }
    }

    /// Fails for what no data could mend, so that a large file is not read in vain.
    pub fn check_script(&self) -> Result<()> {
        let is_final = self.undeclared.is_empty();
        self.program.first_error(if is_final {
            &self.bound.diagnostics
        } else {
            &self.program.syntax_problems
        })
    }

    /// Surveys one piece, of the first part that has one. `Done` if there is none left.
    pub fn survey(&mut self) -> Result<Progress> {
        let mut progress = Progress::Done;
        for part in self.parts.iter_mut().filter(|part| part.needs_survey()) {
            match part.survey_piece(part.input < self.declared, &self.program.options)? {
                Progress::Working => return Ok(Progress::Working),
                waiting if progress == Progress::Done => progress = waiting,
                _ => {}
            }
        }
        Ok(progress)
    }

    /// Whether some part has been surveyed and has rows, so that a live feed has reason to start.
    pub fn has_rows_ready(&self) -> bool {
        let has_rows = |part: &Part| part.survey.as_ref().is_some_and(|survey| survey.rows > 0);
        self.parts.iter().any(|part| part.is_surveyed && has_rows(part))
    }

    /// Binds the script to what the surveys found.
    pub fn bind(&mut self) {
        if self.undeclared.is_empty() {
            return;
        }
        let survey = |position: usize| {
            let part = self.parts.iter().find(|part| part.input == self.declared + position)?;
            part.finished_inference()
        };
        for (position, input) in self.undeclared.iter_mut().enumerate() {
            input.columns = survey(position).map(SchemaInference::columns).unwrap_or_default();
            input.open = input.columns.is_empty();
        }
        self.bound =
            self.program.bind_with_times(&mut self.undeclared, &|position, column, has_unit| {
                survey(position).is_some_and(|survey| survey.could_be_time(column, has_unit))
            });
        for position in 0..self.undeclared.len() {
            if let Some(survey) = survey(position) {
                inference_hints::add(
                    &self.program.text,
                    &mut self.bound,
                    self.declared + position,
                    survey,
                );
            }
        }
    }

    /// The problems of the script, then those of how its data was supplied.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let all = self.bound.diagnostics.iter().chain(&self.missing_files).chain(&self.unused_data);
        all.map(|diagnostic| self.program.locate(diagnostic.clone())).collect()
    }
}
