//! Markdown tables.

/// Padded, so that it also reads well in a terminal.
pub fn markdown<const N: usize>(header: [&str; N], body: &[[String; N]]) -> String {
    let header = header.map(String::from);
    let widths: [usize; N] = std::array::from_fn(|column| {
        let cells = body.iter().map(|cells| cells[column].len());
        cells.fold(header[column].len(), usize::max)
    });
    let rule = widths.map(|width| "-".repeat(width));
    let line = |cells: &[String; N]| {
        let padded = cells.iter().zip(widths);
        let padded: Vec<_> = padded
            .map(|(cell, width)| format!("{cell:width$}"))
            .collect();
        format!("| {} |\n", padded.join(" | "))
    };
    [&header, &rule].into_iter().chain(body).map(line).collect()
}

/// A heading and a table as the manual has them: unpadded, with figures to the right and no empty
/// columns. Nothing at all if there are no lines.
pub fn section(title: &str, header: &[impl AsRef<str>], body: Vec<Vec<String>>) -> String {
    let cells = |column: usize| {
        body.iter()
            .map(move |line| &line[column])
            .filter(|cell| !cell.is_empty())
    };
    let columns =
        Vec::from_iter((0..header.len()).filter(|&column| cells(column).next().is_some()));
    if columns.is_empty() {
        return String::new();
    }
    let line = |cells: Vec<&str>| {
        let kept = Vec::from_iter(columns.iter().map(|&column| cells[column]));
        format!("| {} |\n", kept.join(" | "))
    };
    let is_figure = |cell: &String| {
        cell.trim_start_matches('*')
            .starts_with(|first: char| first.is_ascii_digit())
    };
    let rule = columns.iter().map(|&column| {
        if cells(column).all(is_figure) {
            "--:|"
        } else {
            "---|"
        }
    });
    let header = line(header.iter().map(AsRef::as_ref).collect());
    let lines = body
        .iter()
        .map(|cells| line(cells.iter().map(String::as_str).collect()));
    format!(
        "## {title}\n\n{header}|{}\n{}\n",
        String::from_iter(rule),
        String::from_iter(lines)
    )
}

/// At least three significant digits, and no exponent.
pub fn three_digits(value: f64) -> String {
    if value == 0.0 {
        return "0".into();
    }
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 6.0) as usize;
    format!("{value:.decimals$}")
}
