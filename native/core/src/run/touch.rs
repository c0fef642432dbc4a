//! Where a test met a factor.

/// What a line asked of the JDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum What {
    Collection,
    /// The members of a class, or the files of a folder.
    Listing,
    Zone,
    Locale,
    Charset,
    Sleep,
    /// A wait with a time limit.
    Wait,
    Random,
    Clock,
    /// Work is handed to a thread.
    Start,
    /// A thread takes work up.
    Work,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Touch {
    pub what: What,
    /// The line that called into the JDK, if one did.
    pub site: Option<Frame>,
    /// The default that the line would have read.
    pub value: String,
    /// The stack at the site, innermost first. Without stacks, it is the site alone.
    pub origin: Vec<Frame>,
    /// The stacks of the latest passes over a collection, oldest first.
    pub uses: Vec<Vec<Frame>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame {
    pub class: String,
    pub method: String,
    pub line: u32,
}

impl Touch {
    pub fn at(what: What, site: Option<Frame>) -> Self {
        Self { what, origin: Vec::from_iter(site.clone()), site, value: String::new(), uses: Vec::new() }
    }

    /// The method of the JDK that the site called, such as `String.toUpperCase`.
    pub fn api(&self) -> Option<&Frame> {
        self.origin.get(self.origin.iter().position(|frame| Some(frame) == self.site.as_ref())?.checked_sub(1)?)
    }
}

impl Frame {
    /// As a person would name the code: `String.format`, or the class alone for its initialisers.
    pub fn name(&self) -> String {
        let class = self.class.rsplit('.').next().unwrap_or_default();
        match self.method.as_str() {
            "<init>" | "<clinit>" => class.to_owned(),
            method => {
                let named = method.strip_prefix("lambda$").and_then(|rest| rest.split('$').next());
                format!("{class}.{}", named.unwrap_or(method))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_are_named_as_in_the_source() {
        let name = |class: &str, method: &str| Frame { class: class.into(), method: method.into(), line: 1 }.name();
        assert_eq!(name("java.util.HashSet", "<init>"), "HashSet");
        assert_eq!(name("shop.Cart", "lambda$total$0"), "Cart.total");
    }
}
