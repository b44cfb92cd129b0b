//! The picture as SVG, the result as CSV or JSON, and the run as JavaScript or Flink SQL.

use std::fmt::Write;

use tumblehop::Value;
use tumblehop::data::{Batch, Op, Pool};
use tumblehop::format::write_csv;

use super::showing::Showing;
use crate::document::Input;
use crate::protocol::{Export, View};
use crate::run::{Run, Snapshot};
use crate::wording;

pub fn export(
    kind: Export,
    showing: Result<&Showing, String>,
    view: &View,
) -> Result<String, String> {
    let showing = showing?;
    let output = || {
        let (side, output) =
            showing.output(view).ok_or("The script has no query, so there is no result.")?;
        Ok::<_, String>((showing.run(side), output))
    };
    Ok(match kind {
        Export::Svg => showing.picture(view, &showing.linked(None, None)).to_svg_file(),
        Export::Csv => output().map(|(run, output)| csv(&run.player.snapshots[output]))?,
        Export::Json => output().map(|(run, output)| json(&run.player.snapshots[output]))?,
        Export::Js => output().map(|(run, output)| javascript(run, output))?,
        Export::Flink => output().and_then(|(run, output)| {
            run.job.to_flink(&run.story.plan.outputs[output].name).map_err(|refusal| {
                format!("{} {}", refusal.message(), refusal.hint().unwrap_or_default())
            })
        })?,
    })
}

fn csv(snapshot: &Snapshot) -> String {
    let (mut pool, mut batch) = (Pool::new(0), Batch::new(snapshot.columns.len()));
    for row in &snapshot.rows {
        batch.push(Op::Insert, row.iter().map(|value| pool.cell(value)));
    }
    write_csv(&snapshot.columns, &batch, &pool, false)
}

fn json(snapshot: &Snapshot) -> String {
    let value = |value: &Value| match *value {
        Value::Null => "null".into(),
        Value::Boolean(truth) => truth.to_string(),
        Value::BigInt(_) | Value::Decimal { .. } => value.to_string(),
        Value::Double(number) if number.is_finite() => value.to_string(),
        Value::Timestamp(time) => format!("\"{}Z\"", wording::timestamp(time).replace(' ', "T")),
        _ => string(&value.to_string()),
    };
    let object = |row: &Vec<Value>| {
        let fields = snapshot
            .columns
            .iter()
            .zip(row)
            .map(|(column, cell)| format!("{}: {}", string(&column.name), value(cell)));
        format!("\n  {{ {} }}", fields.collect::<Vec<_>>().join(", "))
    };
    format!("[{}\n]\n", snapshot.rows.iter().map(object).collect::<Vec<_>>().join(","))
}

fn javascript(run: &Run, output: usize) -> String {
    let inputs = &run.job.document.inputs;
    // A computed key, since a plain one named __proto__ would set the prototype.
    let entry =
        |input: &Input| format!("  [{}]: {},\n", string(&input.name), template(&input.text));
    let entries = |files: bool| {
        inputs.iter().filter(|input| input.is_file() == files).map(entry).collect::<String>()
    };
    let mut code = format!(
        "import {{ query }} from 'tumblehop';\n\nconst script = {};\n\n",
        template(run.job.script())
    );
    let _ = write!(code, "const inputs = {{\n{}}};\n\n", entries(false));
    let mut options = format!("output: {}", string(&run.story.plan.outputs[output].name));
    if inputs.iter().any(Input::is_file) {
        let _ = write!(code, "const files = {{\n{}}};\n\n", entries(true));
        options += ", files";
    }
    code + &format!(
        "export const result = query(script, inputs, {{ {options} }});\nconsole.table(result.rows);\n"
    )
}

/// A JSON string, which is a JavaScript one too. `<` is escaped so that it can't end a `<script>`.
fn string(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        let _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            '\0'..' ' | '<' => write!(quoted, "\\u{:04x}", u32::from(c)),
            _ => quoted.write_char(c),
        };
    }
    quoted + "\""
}

fn template(text: &str) -> String {
    format!(
        "`{}`",
        text.replace('\\', "\\\\").replace('`', "\\`").replace("${", "\\${").replace("</", "<\\/")
    )
}
