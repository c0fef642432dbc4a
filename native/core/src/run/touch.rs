//! Where a test met a factor.

/// What a line asked of the JDK.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum What {
    Collection,
    /// The members of a class, or the files of a folder.
    Listing,
    /// Those of a query that asks for no order.
    Rows,
    Zone,
    Locale,
    Charset,
    /// By the project, or a library for dates and times. The value numbers the readings, and is 0 in an initialiser.
    Clock,
    /// By another library, which mostly only notes the time.
    LibraryClock,
    /// That of a file, a certificate or a process, which cannot be shifted.
    OutsideClock,
    /// A library in the JVM has native code, which may read such a clock.
    NativeClock,
    /// One outside the JVM.
    Server,
    Random,
    /// A random UUID.
    Identifier,
    /// The value is what a call returned that drew it.
    Drawn,
    /// The value is the class that made the reference.
    Weak,
    Soft,
    FixedPort,
    /// One that was found to be free, and let go.
    ReleasedPort,
    /// Another machine.
    Host,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Touch {
    pub what: What,
    /// The line that called into the JDK, if one did. For an input, the innermost line of the project.
    pub site: Option<Frame>,
    /// The default that the line would have read, or the port or host that it asked for.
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

impl std::fmt::Display for Frame {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}:{}", self.class, self.method, self.line)
    }
}

impl Frame {
    /// From `pkg.Class.method:12`.
    pub fn parse(text: &str) -> Option<Self> {
        let (member, line) = text.rsplit_once(':')?;
        let (class, method) = member.rsplit_once('.')?;
        Some(Self { class: class.into(), method: method.into(), line: line.parse().ok()? })
    }

    /// Of frames that semicolons separate.
    pub fn parse_all(text: &str) -> Vec<Self> {
        text.split(';').filter_map(Self::parse).collect()
    }

    /// The class after which its file is named.
    pub fn top_class(&self) -> &str {
        self.class.split('$').next().unwrap_or_default()
    }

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
