//! Applies a `printf` format to arguments as the device lays them out. The runtime hands each conversion to the C
//! library, so we print as glibc does.

use fish_printf::{Arg, printf_c_locale};

/// A wider field is cut to this, and the text of one call ends once it is this long.
const MAX_WIDTH: i64 = 1 << 16;

/// The arguments of one call, each with its own bytes.
pub trait Arguments {
    /// `None` if there are no more.
    fn number(&mut self) -> Option<&[u8]>;
    /// Without its NUL.
    fn string(&mut self) -> Option<&[u8]>;
}

pub fn until_nul(bytes: &[u8]) -> &[u8] {
    bytes.split(|&byte| byte == 0).next().unwrap_or_default()
}

/// HIP's layout: 8 bytes for a number, and a string padded to 8.
pub struct Words<'a>(pub &'a [u8]);

impl<'a> Words<'a> {
    pub fn take_string(&mut self) -> Option<&'a [u8]> {
        let text = Some(until_nul(self.0)).filter(|_| !self.0.is_empty())?;
        self.0 = self.0.get((text.len() + 1).next_multiple_of(8)..).unwrap_or_default();
        Some(text)
    }
}

impl Arguments for Words<'_> {
    fn number(&mut self) -> Option<&[u8]> {
        self.0.split_off(..8)
    }

    fn string(&mut self) -> Option<&[u8]> {
        self.take_string()
    }
}

/// OpenCL's layout: each in the size that the metadata gives, with no padding.
pub struct Packed<'a> {
    pub sizes: &'a [usize],
    pub bytes: &'a [u8],
}

impl Arguments for Packed<'_> {
    fn number(&mut self) -> Option<&[u8]> {
        self.bytes.split_off(..*self.sizes.split_off_first()?)
    }

    fn string(&mut self) -> Option<&[u8]> {
        self.number().map(until_nul)
    }
}

pub fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// One conversion, such as `%-8.2f`, or OpenCL's `%v4hlf`.
struct Conversion {
    flags: String,
    width: i64,
    precision: Option<i64>,
    /// Of an OpenCL vector.
    elements: Option<usize>,
    /// Of an integer, as the length says.
    bits: u32,
    letter: u8,
}

fn take_while<'a>(text: &mut &'a [u8], wanted: &[u8]) -> &'a [u8] {
    let length = text.iter().take_while(|byte| wanted.contains(byte)).count();
    text.split_off(..length).unwrap_or_default()
}

fn eat(text: &mut &[u8], byte: u8) -> bool {
    text.first() == Some(&byte) && text.split_off_first().is_some()
}

fn digits(text: &mut &[u8]) -> i64 {
    take_while(text, b"0123456789").iter().fold(0, |sum, digit| (10 * sum + i64::from(digit - b'0')).min(MAX_WIDTH))
}

impl Conversion {
    /// From what follows a `%`. `None` if a `*` has no argument.
    fn parse(text: &mut &[u8], arguments: &mut dyn Arguments) -> Option<Self> {
        let mut count = |text: &mut &[u8]| match eat(text, b'*') {
            true => Some(i64::from(little_endian(arguments.number()?) as i32).clamp(-MAX_WIDTH, MAX_WIDTH)),
            false => Some(digits(text)),
        };
        let mut flags = String::from_utf8_lossy(take_while(text, b"-+ #0'")).replace('\'', "");
        let width = count(text)?;
        if width < 0 {
            flags.push('-');
        }
        let precision = if eat(text, b'.') { Some(count(text)?).filter(|&it| it >= 0) } else { None };
        let elements = eat(text, b'v').then(|| digits(text).max(1) as usize);
        let bits = match take_while(text, b"hljztLq") {
            b"hh" => 8,
            b"h" => 16,
            b"" | b"hl" => 32,
            _ => 64,
        };
        let letter = text.split_off_first().copied().unwrap_or_default();
        Some(Self { flags, width: width.abs(), precision, elements, bits, letter })
    }

    fn pad(&self, text: &[u8], out: &mut Vec<u8>) {
        let blanks = vec![b' '; (self.width as usize).saturating_sub(text.len())];
        out.extend(if self.flags.contains('-') { [text, &blanks] } else { [&blanks[..], text] }.concat());
    }

    fn number(&self, bytes: &[u8], out: &mut Vec<u8>) {
        let (raw, unused) = (little_endian(bytes), 64 - self.bits.min(8 * bytes.len().max(1) as u32));
        let (flags, letter, argument) = match self.letter {
            b'c' => return self.pad(&[raw as u8], out),
            b'p' if raw == 0 => return self.pad(b"(nil)", out),
            b'p' => ("#", 'x', Arg::UInt(raw)),
            b'd' | b'i' => ("", 'd', Arg::SInt((raw << unused) as i64 >> unused, 64)),
            b'o' | b'u' | b'x' | b'X' => ("", self.letter.into(), Arg::UInt(raw << unused >> unused)),
            // In OpenCL the size tells the type, whatever the conversion says.
            letter => (
                "",
                letter.into(),
                Arg::Float(match bytes.len() {
                    2 => half::f16::from_bits(raw as u16).into(),
                    4 => f32::from_bits(raw as u32).into(),
                    _ => f64::from_bits(raw),
                }),
            ),
        };
        let width = if self.width > 0 { self.width.to_string() } else { String::new() };
        let precision = self.precision.map_or(String::new(), |precision| format!(".{precision}"));
        let (format, mut text) = (format!("%{flags}{}{width}{precision}{letter}", self.flags), String::new());
        if printf_c_locale(&mut text, format.as_str(), &mut [argument]).is_ok() {
            out.extend(text.bytes());
        }
    }

    /// `None` if there is no argument for it.
    fn print(&self, arguments: &mut dyn Arguments, out: &mut Vec<u8>) -> Option<()> {
        match (self.letter, self.elements) {
            (b'n', _) => drop(arguments.number()?),
            (b's', _) => {
                let text = arguments.string()?;
                self.pad(&text[..self.precision.map_or(text.len(), |it| text.len().min(it as usize))], out);
            }
            (_, None) => self.number(arguments.number()?, out),
            (_, Some(elements)) => {
                let bytes = arguments.number()?;
                // A vector of 3 has the size of 4.
                let size = (bytes.len() / elements.next_power_of_two()).max(1);
                for (index, element) in bytes.chunks(size).take(elements.min(16)).enumerate() {
                    out.extend((index > 0).then_some(b','));
                    self.number(element, out);
                }
            }
        }
        Some(())
    }
}

/// When the arguments run out, the text ends there.
pub fn print(mut format: &[u8], arguments: &mut dyn Arguments) -> Vec<u8> {
    let mut out = Vec::new();
    while let Some(&byte) = format.split_off_first().filter(|_| out.len() < MAX_WIDTH as usize) {
        if byte != b'%' || eat(&mut format, b'%') {
            out.push(byte);
            continue;
        }
        let start = format;
        let Some(conversion) = Conversion::parse(&mut format, arguments) else { break };
        if !b"diouxXcfFeEgGaAspn".contains(&conversion.letter) {
            out.push(b'%');
            out.extend(&start[..start.len() - format.len()]);
        } else if conversion.print(arguments, &mut out).is_none() {
            break;
        }
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    fn printed(format: &str, words: &[u64]) -> String {
        String::from_utf8(print(format.as_bytes(), &mut Words(bytemuck::cast_slice(words)))).unwrap()
    }

    /// The texts are glibc's.
    #[test]
    fn conversions_print_as_in_c() {
        let (minus_two, text) = (u64::from(-2i32 as u32), u64::from_le_bytes(*b"abc\0\0\0\0\0"));
        for (format, words, expected) in [
            (
                "%d|%u|%ld|%hhx|%5c|",
                &[minus_two, minus_two, minus_two, minus_two, 65][..],
                "-2|4294967294|4294967294|fe|    A|",
            ),
            ("%*d|%-+6d|%#o|%.0d|", &[u64::from(-4i32 as u32), 7, 7, 8, 0], "7   |+7    |010||"),
            ("%.0f|%.0f|%08.2e|%g", &[0.5, 2.5, -1234.5, 1e-5].map(f64::to_bits), "0|2|-1.23e+03|1e-05"),
            ("%a|%F|%f", &[1.5, f64::INFINITY, -0.0].map(f64::to_bits), "0x1.8p+0|INF|-0.000000"),
            ("%p|%8p|%5.2s|100%%", &[0x1f, 0, text], "0x1f|   (nil)|   ab|100%"),
            ("%y|%n|%d", &[0, 3], "%y||3"),
        ] {
            assert_eq!(printed(format, words), expected);
        }
    }

    #[test]
    fn the_text_ends_with_the_arguments_and_is_bounded() {
        assert_eq!(printed("a %d b %d c", &[1]), "a 1 b ");
        assert_eq!(printed("%", &[]), "%");
        assert!(printed(&"%999999999999d".repeat(100), &[1; 100]).len() <= 2 * MAX_WIDTH as usize);
    }

    #[test]
    fn an_opencl_vector_of_three_has_the_size_of_four() {
        let bytes = [bytemuck::cast_slice(&[1f32, 2.5, -3.0, 9.0]), &[255, 1, 0, 0][..]].concat();
        let text = print(b"%.1v3hlf|%v4hhd", &mut Packed { sizes: &[16, 4], bytes: &bytes });
        assert_eq!(text, b"1.0,2.5,-3.0|-1,1,0,0");
    }
}
