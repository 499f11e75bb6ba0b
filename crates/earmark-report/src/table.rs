//! One table, rendered as HTML, CSV or terminal text.

use askama::Template;
use unicode_width::UnicodeWidthStr;

use crate::text::{number, printable, rounded};
use crate::{Error, Estimate};

/// Rows under headers. `name` becomes `tables/<name>.csv`; being static, it cannot be users' text.
pub struct Table {
    pub name: &'static str,
    caption: String,
    quoted: bool,
    headers: Vec<String>,
    rows: Vec<Vec<Cell>>,
}

/// One value. Text, integers and floats turn into cells with `into`.
#[derive(Default)]
pub struct Cell {
    shown: String,
    /// A number's digits for CSV, where it keeps more precision and its minus sign is no formula.
    digits: Option<String>,
    numeric: bool,
    link: bool,
}

/// A row of cells from values of mixed types.
macro_rules! row {
    ($($value:expr),* $(,)?) => { vec![$($crate::table::Cell::from($value)),*] };
}
pub(crate) use row;

impl Cell {
    /// A share from 0 to 1, in per cent.
    pub fn percent(share: f64) -> Self {
        Self { shown: format!("{:.1}", 100.0 * share), ..Self::from(100.0 * share) }
    }

    /// A number that the page shows with so many decimals.
    pub fn rounded(value: f64, decimals: usize) -> Self {
        Self { shown: format!("{:.decimals$}", rounded(value, decimals as i32)), ..value.into() }
    }

    /// Text that lines up with numbers, such as "44.1 / 48" or "over 95".
    pub fn amount(text: impl AsRef<str>) -> Self {
        Self { numeric: true, ..Self::from(text.as_ref()) }
    }

    /// An address, which the page links to only if it is a web address.
    pub fn link(address: &str) -> Self {
        let link = address.starts_with("https://") || address.starts_with("http://");
        Self { link, ..Self::from(address) }
    }

    fn to_csv(&self) -> String {
        self.digits.clone().unwrap_or_else(|| not_a_formula(&self.shown))
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self { shown: printable(text), ..Self::default() }
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        text.as_str().into()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        Self { digits: Some(number(value, 6)), ..Self::amount(number(value, 3)) }
    }
}

impl From<usize> for Cell {
    fn from(value: usize) -> Self {
        Self::amount(value.to_string())
    }
}

impl From<bool> for Cell {
    fn from(value: bool) -> Self {
        if value { "yes" } else { "no" }.into()
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map(Into::into).unwrap_or_default()
    }
}

/// A leading apostrophe makes a spreadsheet take the field as text.
fn not_a_formula(text: &str) -> String {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{text}")
}

impl Table {
    pub fn new(
        name: &'static str,
        headers: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let headers = headers.into_iter().map(|header| printable(header.as_ref())).collect();
        Self {
            name,
            caption: String::new(),
            quoted: false,
            headers,
            rows: rows.into_iter().collect(),
        }
    }

    pub fn caption(self, caption: impl AsRef<str>) -> Self {
        Self { caption: printable(caption.as_ref()), ..self }
    }

    /// Marks a table of facts from elsewhere, which the page's stamp would misdescribe.
    pub fn quoted(self) -> Self {
        Self { quoted: true, ..self }
    }

    /// Adds a column on the right.
    pub fn column(mut self, header: &str, cells: impl IntoIterator<Item = Cell>) -> Self {
        self.headers.push(printable(header));
        self.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        self
    }

    /// Adds the two ends of each row's confidence interval.
    pub fn intervals(self, intervals: impl Iterator<Item = [f64; 2]> + Clone) -> Self {
        let ends = |end: usize| intervals.clone().map(move |interval| Cell::percent(interval[end]));
        self.column("CI low (%)", ends(0)).column("CI high (%)", ends(1))
    }

    /// A table whose rows each end in a score and its confidence interval.
    pub fn of_scores(
        name: &'static str,
        headers: impl IntoIterator<Item = impl AsRef<str>>,
        rows: impl IntoIterator<Item = (Vec<Cell>, Estimate)>,
    ) -> Self {
        let (rows, scores): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        Self::new(name, headers, rows)
            .column("Test (%)", scores.iter().map(|score| Cell::percent(score.accuracy)))
            .intervals(scores.iter().map(|score| score.interval))
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// `stamp` follows the caption.
    pub fn to_html(&self, stamp: Option<&str>) -> Result<String, Error> {
        #[derive(Template)]
        #[template(path = "table.html")]
        struct Html<'a> {
            table: &'a Table,
            stamp: Option<&'a str>,
        }
        Html { table: self, stamp: stamp.filter(|_| !self.quoted) }.render().map_err(Error::render)
    }

    /// `stamp` fills a last column, so that it stays with rows that are copied elsewhere.
    pub fn to_csv(&self, stamp: Option<&str>) -> Result<String, Error> {
        let stamp = stamp.filter(|_| !self.quoted);
        let mut csv = csv::Writer::from_writer(Vec::new());
        let headers = self.headers.iter().map(|header| not_a_formula(header));
        csv.write_record(headers.chain(stamp.map(|_| "Audit".into()))).map_err(Error::render)?;
        for row in &self.rows {
            let fields = row.iter().map(Cell::to_csv).chain(stamp.map(String::from));
            csv.write_record(fields).map_err(Error::render)?;
        }
        let bytes = csv.into_inner().map_err(|error| Error::render(error.into_error()))?;
        String::from_utf8(bytes).map_err(Error::render)
    }

    pub fn to_terminal(&self) -> String {
        let mut lines = vec![String::new(); self.rows.len() + 2];
        for (column, (header, numeric)) in self.columns().enumerate() {
            let cells = self.rows.iter().map(|row| row.get(column).map_or("", |cell| &cell.shown));
            let width = cells.clone().map(str::width).fold(header.width(), usize::max);
            let rule = "-".repeat(width);
            for (line, text) in lines.iter_mut().zip([header, &rule].into_iter().chain(cells)) {
                let padding = " ".repeat(width - text.width());
                line.extend(if numeric { [&padding, text, "  "] } else { [text, &padding, "  "] });
            }
        }
        lines.iter().flat_map(|line| [line.trim_end(), "\n"]).collect()
    }

    /// Each header, and whether its column holds numbers.
    fn columns(&self) -> impl Iterator<Item = (&str, bool)> {
        self.headers.iter().enumerate().map(|(column, header)| {
            let mut cells = self.rows.iter().filter_map(|row| row.get(column));
            (header.as_str(), cells.any(|cell| cell.numeric))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> Table {
        Table::new("levels", ["Lab", "dB"], [row!["=1+1", -3.5], row!["東北, \"b\"", 12.0]])
    }

    #[test]
    fn csv_guards_text_but_not_negative_numbers() {
        let csv = table().to_csv(None).unwrap();
        assert_eq!(csv, "Lab,dB\n'=1+1,-3.5\n\"東北, \"\"b\"\"\",12\n");
    }

    #[test]
    fn terminal_columns_line_up() {
        let lines = ["Lab          dB", "---------  ----", "=1+1       -3.5", "東北, \"b\"    12"];
        assert_eq!(table().to_terminal(), lines.join("\n") + "\n");
    }
}
