//! A page of sections, which yields its HTML, its SVG files and its CSV files in one pass.

use askama::Template;
use base64::prelude::{BASE64_STANDARD, Engine};

use crate::Error;
use crate::chart::Figure;
use crate::output::OutputFile;
use crate::table::Table;
use crate::text::printable;

/// The largest file that a page holds a copy of: the first of these that leaves it small enough to mail.
const MOST_COPIED_BYTES: [usize; 3] = [400_000, 12_000, 0];
const MOST_PAGE_BYTES: usize = 7_500_000;

/// The tables and figures so far.
struct Files {
    all: Vec<OutputFile>,
    most_copied_bytes: usize,
}

/// A whole report.
pub struct Page {
    /// What kind of report this is.
    pub title: &'static str,
    /// The answer in a sentence.
    pub headline: String,
    /// The paragraphs under the headline.
    pub lead: Vec<String>,
    /// A reason to distrust the whole page, which stands right under the headline.
    pub alarm: Option<String>,
    /// Paragraphs that a reader must not miss.
    pub cautions: Vec<String>,
    /// A mark for the page and every table and figure of it, such as "Simulated data".
    pub stamp: Option<&'static str>,
    pub sections: Vec<Section>,
    pub footer: String,
}

/// A heading and its content. Empty tables, lists and figures are left out, as is an empty section.
pub struct Section {
    title: String,
    blocks: Vec<Block>,
}

enum Block {
    Paragraph(String),
    Alarm(String),
    List(Vec<String>),
    Table(Table),
    Data(Table),
    Figures(Vec<Figure>, String),
    Folded(Section),
    Cards(Vec<Section>),
}

#[derive(Template)]
#[template(path = "blocks.html")]
enum Html<'a> {
    #[template(block = "paragraph")]
    Paragraph { text: &'a str },
    #[template(block = "alarm")]
    Alarm { text: &'a str },
    #[template(block = "list")]
    List { items: &'a [String] },
    #[template(block = "figures")]
    Figures { panels: Vec<(String, bool, String)>, caption: &'a str },
    #[template(block = "folded")]
    Folded { title: &'a str, body: String },
    #[template(block = "cards")]
    Cards { cards: Vec<(&'a str, String)> },
    #[template(block = "file")]
    File { path: &'a str, name: &'a str, copy: Option<String> },
}

impl Section {
    pub fn new(title: impl AsRef<str>) -> Self {
        Self { title: printable(title.as_ref()), blocks: Vec::new() }
    }

    pub fn paragraph(self, text: impl AsRef<str>) -> Self {
        let text = printable(text.as_ref());
        self.unless(text.is_empty(), Block::Paragraph(text))
    }

    /// Paragraphs that stand out from all around them.
    pub fn alarms(mut self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.blocks.extend(texts.into_iter().map(|text| Block::Alarm(printable(text.as_ref()))));
        self
    }

    pub fn list(self, items: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| printable(item.as_ref())).collect();
        self.unless(items.is_empty(), Block::List(items))
    }

    /// A table on the page, and its CSV file.
    pub fn table(self, table: Table) -> Self {
        self.unless(table.is_empty(), Block::Table(table))
    }

    /// A CSV file alone, such as the numbers behind a figure.
    pub fn data(self, table: Table) -> Self {
        self.unless(table.is_empty(), Block::Data(table))
    }

    /// Panels side by side under one caption, and an SVG file for each.
    pub fn figures(self, panels: impl IntoIterator<Item = Figure>, caption: &str) -> Self {
        let panels: Vec<_> = panels.into_iter().collect();
        self.unless(panels.is_empty(), Block::Figures(panels, printable(caption)))
    }

    /// A section that opens on a click.
    pub fn folded(self, details: Section) -> Self {
        self.unless(details.blocks.is_empty(), Block::Folded(details))
    }

    /// Framed sections that are alike, with a link to each. A page has one such set.
    pub fn cards(self, cards: impl IntoIterator<Item = Section>) -> Self {
        let cards = Vec::from_iter(cards);
        self.unless(cards.is_empty(), Block::Cards(cards))
    }

    fn unless(mut self, empty: bool, block: Block) -> Self {
        self.blocks.extend((!empty).then_some(block));
        self
    }

    fn render(&self, stamp: Option<&str>, files: &mut Files) -> Result<String, Error> {
        self.blocks.iter().map(|block| block.render(stamp, files)).collect()
    }
}

impl Block {
    fn render(&self, stamp: Option<&str>, files: &mut Files) -> Result<String, Error> {
        let html = match self {
            Self::Table(table) | Self::Data(table) => {
                let link = filed(
                    format!("tables/{}.csv", table.name),
                    "text/csv",
                    table.to_csv(stamp)?,
                    files,
                )?;
                let shown =
                    matches!(self, Self::Table(_)).then(|| table.to_html(stamp)).transpose()?;
                return Ok(shown.unwrap_or_default() + &link);
            }
            Self::Paragraph(text) => Html::Paragraph { text },
            Self::Alarm(text) => Html::Alarm { text },
            Self::List(items) => Html::List { items },
            Self::Folded(section) => {
                Html::Folded { title: &section.title, body: section.render(stamp, files)? }
            }
            Self::Cards(cards) => {
                let bodies =
                    cards.iter().map(|card| Ok((&card.title[..], card.render(stamp, files)?)));
                Html::Cards { cards: bodies.collect::<Result<_, Error>>()? }
            }
            Self::Figures(figures, caption) => {
                let mut panels = Vec::new();
                for figure in figures {
                    let svg = figure.to_svg(stamp)?;
                    let link = filed(
                        format!("figures/{}.svg", figure.name),
                        "image/svg+xml",
                        svg.clone(),
                        files,
                    )?;
                    panels.push((svg, figure.is_wide(), link));
                }
                Html::Figures { panels, caption }
            }
        };
        html.render().map_err(Error::render)
    }
}

/// Adds a file, and returns its link with a copy for someone who has only the page.
fn filed(path: String, kind: &str, content: String, files: &mut Files) -> Result<String, Error> {
    let copy = (content.len() <= files.most_copied_bytes)
        .then(|| format!("data:{kind};base64,{}", BASE64_STANDARD.encode(&content)));
    let name = path.rsplit('/').next().unwrap_or_default();
    let link = Html::File { path: &path, name, copy }.render().map_err(Error::render);
    files.all.push(OutputFile::new(path, content));
    link
}

impl Page {
    /// The HTML, and the tables and figures as files.
    pub fn render(&self) -> Result<(String, Vec<OutputFile>), Error> {
        let mut made = Default::default();
        for most_copied_bytes in MOST_COPIED_BYTES {
            made = self.with_copies(most_copied_bytes)?;
            if made.0.len() <= MOST_PAGE_BYTES {
                break;
            }
        }
        Ok(made)
    }

    fn with_copies(&self, most_copied_bytes: usize) -> Result<(String, Vec<OutputFile>), Error> {
        #[derive(Template)]
        #[template(path = "page.html")]
        struct Document<'a> {
            page: &'a Page,
            sections: Vec<(&'a str, String)>,
        }

        let (mut sections, mut files) = (Vec::new(), Files { all: Vec::new(), most_copied_bytes });
        for section in self.sections.iter().filter(|section| !section.blocks.is_empty()) {
            sections.push((section.title.as_str(), section.render(self.stamp, &mut files)?));
        }
        let html = Document { page: self, sections }.render().map_err(Error::render)?;
        Ok((html, files.all))
    }
}
