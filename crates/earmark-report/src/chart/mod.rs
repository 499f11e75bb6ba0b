//! A few generic charts, and the figure that gives one a title and turns it into SVG.
//!
//! A figure is as wide as one column of a paper, so it stays legible on a phone, and grows
//! downwards with its content. Lengths are in CSS pixels.

mod axis;
mod canvas;
mod colour;
mod dots;
mod heat_map;
mod plot;
mod sphere_map;

use askama::Template;

pub use axis::Axis;
pub use dots::Dots;
pub use heat_map::{Columns, HeatMap, Ramp, Rows, limit_db};
pub use plot::{Marks, Plot};
pub use sphere_map::SphereMap;

use crate::Error;
use crate::text::{printable, shorten};
use canvas::{Align, Canvas, Drawn, Text};

const WIDTH: f64 = 440.0;
const RIGHT_MARGIN: f64 = 14.0;
const LINE_HEIGHT: f64 = 19.0;

/// Something that a [`Figure`] can hold.
pub trait Chart {
    /// Width and height.
    fn size(&self) -> (f64, f64);

    fn draw(&self, canvas: &Canvas) -> Drawn;
}

/// A chart under a title.
pub struct Figure {
    /// The stem of the file's name. Of users' text it holds only ASCII letters and digits.
    pub name: String,
    title: String,
    subtitle: Option<String>,
    chart: Box<dyn Chart>,
}

impl Figure {
    pub fn new(name: &'static str, title: impl Into<String>, chart: impl Chart + 'static) -> Self {
        Self { name: name.into(), title: title.into(), subtitle: None, chart: Box::new(chart) }
    }

    pub fn subtitle(self, subtitle: impl Into<String>) -> Self {
        Self { subtitle: Some(subtitle.into()), ..self }
    }

    /// Tells apart the files of panels that share a name: index 0 adds `-1`.
    pub fn panel(self, index: usize) -> Self {
        Self { name: format!("{}-{}", self.name, index + 1), ..self }
    }

    /// The same for one lab's panel, with as much of its name as is safe on any file system.
    pub fn of_lab(self, index: usize, lab: &str) -> Self {
        let words = lab
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty());
        let suffix = String::from_iter(words.map(|word| format!("-{}", word.to_ascii_lowercase())));
        let panel = self.panel(index);
        Self { name: panel.name + suffix[..suffix.len().min(32)].trim_end_matches('-'), ..panel }
    }

    /// Whether it needs a row of the page to itself.
    pub fn is_wide(&self) -> bool {
        self.chart.size().0 > 1.2 * WIDTH
    }

    /// A whole SVG document, which is also valid inside HTML. `stamp` goes under the title.
    pub fn to_svg(&self, stamp: Option<&str>) -> Result<String, Error> {
        #[derive(Template)]
        #[template(path = "figure.svg")]
        struct Svg<'a> {
            title: String,
            width: f64,
            height: f64,
            extent: (u32, u32),
            shapes: &'a str,
        }

        let heading = [
            (Some(self.title.as_str()), Text::TITLE),
            (self.subtitle.as_deref(), Text::MUTED),
            (stamp, Text::STAMP),
        ];
        let heading: Vec<_> =
            heading.iter().filter_map(|(text, style)| text.zip(Some(style))).collect();
        let heading_height = LINE_HEIGHT * heading.len() as f64 + 6.0;
        let (width, chart_height) = self.chart.size();
        let (width, height) = (width.ceil(), (heading_height + chart_height).ceil());
        let shapes = Canvas::paint((width, height), |canvas| {
            for (line, (text, style)) in heading.iter().enumerate() {
                let text = shorten(text, style.columns_in(width));
                canvas.text(
                    &text,
                    (2.0, LINE_HEIGHT * (line as f64 + 0.6)),
                    Align::Start,
                    style,
                )?;
            }
            self.chart.draw(&canvas.below(heading_height))
        })
        .map_err(Error::render)?;

        let title: Vec<_> = heading.iter().map(|(text, _)| printable(text)).collect();
        let extent = Canvas::extent((width, height));
        let svg = Svg { title: title.join(". "), width, height, extent, shapes: &shapes };
        svg.render().map_err(Error::render)
    }
}
