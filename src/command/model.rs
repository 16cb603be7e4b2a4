//! A command and its reply. `src/js/commands/codec.ts` is the other end of their packed forms.

use std::borrow::Cow;

use super::table::{self, Access, Spec};
use crate::error::{Error, Result, quoted};
use crate::packed::Packer;

/// A command's name, and then its arguments.
type Args<'a> = Vec<Cow<'a, [u8]>>;

#[derive(Clone)]
pub struct Command<'a> {
    pub args: Args<'a>,
    /// `None` for a command that the table does not have, such as a module's.
    pub(super) spec: Option<Spec>,
    /// It stands for a batch's `add`, and so stores what must not be evicted.
    pub is_addition: bool,
}

impl<'a> Command<'a> {
    pub fn new(args: Args<'a>) -> Self {
        Self { spec: table::find(&args), args, is_addition: false }
    }

    pub(super) fn of(args: &[&'a [u8]]) -> Self {
        Self::new(args.iter().copied().map(Cow::Borrowed).collect())
    }

    pub fn name(&self) -> &[u8] {
        self.args.first().map_or(&[], |name| name)
    }

    /// The name as it appears in a message.
    pub fn label(&self) -> String {
        quoted(&String::from_utf8_lossy(self.name()).to_uppercase())
    }

    /// Whether it is known to be harmless to repeat.
    pub fn is_read(&self) -> bool {
        self.spec.is_some_and(|spec| spec.access == Access::Read)
    }

    /// Whether it is known to change something.
    pub fn is_write(&self) -> bool {
        self.spec.is_some() && !self.is_read()
    }

    /// Those that are known to be keys among its arguments.
    pub fn keys(&self) -> impl Iterator<Item = &[u8]> {
        self.spec.into_iter().flat_map(|spec| spec.keys.places(&self.args)).map(|at| &*self.args[at])
    }

    pub fn into_owned(self) -> Command<'static> {
        let args = self.args.into_iter().map(|arg| arg.into_owned().into()).collect();
        Command { args, spec: self.spec, is_addition: self.is_addition }
    }

    /// Refuses what would change the connection that the whole client shares.
    pub(super) fn check(&self) -> Result<()> {
        match self.spec.map(|spec| spec.access) {
            Some(Access::Refused(remedy)) => Err(Error::unsupported(format!(
                "{} would change the connection that all of this client's calls share. {remedy}",
                self.label()
            ))),
            _ => Ok(()),
        }
    }

    pub(super) fn prefix_keys(&mut self, prefix: &str) -> Result<()> {
        let Some(spec) = self.spec else {
            return Err(Error::unsupported(format!(
                "keyPrefix cannot be applied to {}, whose keys are not known. Use sendCommand, with whole keys.",
                self.label()
            )));
        };
        for at in spec.keys.places(&self.args) {
            self.args[at] = [prefix.as_bytes(), &self.args[at]].concat().into();
        }
        Ok(())
    }
}

/// A reply as RESP2 has it.
#[derive(Debug, Clone, PartialEq)]
pub enum Reply {
    Nil,
    Integer(i64),
    /// A short word such as `OK`. Only a script can tell it from `Bytes`.
    Status(Cow<'static, str>),
    Bytes(Vec<u8>),
    List(Vec<Reply>),
    Failure(Error),
}

/// The numbers are shared with JavaScript.
enum Tag {
    Nil = 0,
    Word = 1,
    Number = 2,
    Text = 3,
    LongText = 4,
    Bytes = 5,
    List = 6,
    Failure = 7,
}

/// A batch's text is one JavaScript string, whose length is limited. Text past this crosses as bytes.
const SHARED_TEXT_BYTES: usize = 1 << 20;

impl Reply {
    pub fn text(text: impl ToString) -> Self {
        Self::Bytes(text.to_string().into_bytes())
    }

    pub fn count(count: usize) -> Self {
        Self::Integer(count as i64)
    }

    pub fn into_result(self) -> Result<Self> {
        if let Self::Failure(error) = self { Err(error) } else { Ok(self) }
    }

    /// The elements of a list. Anything else has none.
    pub(super) fn into_list(self) -> Vec<Self> {
        if let Self::List(items) = self { items } else { Vec::new() }
    }

    pub(super) fn into_bytes(self) -> Option<Vec<u8>> {
        if let Self::Bytes(bytes) = self { Some(bytes) } else { None }
    }

    pub fn pack(&self, packer: &mut Packer, as_bytes: bool) {
        match self {
            Self::Nil => packer.word(Tag::Nil as u32),
            Self::Integer(number) => match u32::try_from(*number) {
                Ok(word) => packer.words.extend([Tag::Word as u32, word]),
                Err(_) => {
                    packer.word(Tag::Number as u32);
                    packer.text(itoa::Buffer::new().format(*number));
                }
            },
            Self::Status(word) => Self::text(word).pack(packer, as_bytes),
            Self::Bytes(bytes) if as_bytes || packer.text.len() + bytes.len() > SHARED_TEXT_BYTES => {
                packer.word(if as_bytes { Tag::Bytes } else { Tag::LongText } as u32);
                packer.bytes(bytes);
            }
            Self::Bytes(bytes) => {
                packer.word(Tag::Text as u32);
                packer.text(&String::from_utf8_lossy(bytes));
            }
            Self::List(items) => {
                packer.words.extend([Tag::List as u32, items.len() as u32]);
                items.iter().for_each(|item| item.pack(packer, as_bytes));
            }
            Self::Failure(error) => {
                packer.word(Tag::Failure as u32);
                packer.text(&serde_json::json!(error).to_string());
            }
        }
    }
}

impl From<&[u8]> for Reply {
    fn from(bytes: &[u8]) -> Self {
        Self::Bytes(bytes.to_vec())
    }
}

impl From<Result<Reply>> for Reply {
    fn from(result: Result<Reply>) -> Self {
        result.unwrap_or_else(Self::Failure)
    }
}

impl FromIterator<Reply> for Reply {
    fn from_iter<I: IntoIterator<Item = Reply>>(items: I) -> Self {
        Self::List(items.into_iter().collect())
    }
}
