//! The five causes, each with its own kind of state. They are the same in a suite of any size.

pub struct Plant {
    /// Starts the names of its classes.
    pub topic: &'static str,
    pub state: &'static str,
    pub verdict: &'static str,
    /// The culprit's body.
    pub leak: &'static str,
    /// The body of every other test in the culprit's class.
    pub sibling: &'static str,
    /// The body of the tests that depend on the state.
    pub check: &'static str,
}

pub const PLANTS: [Plant; 5] = [
    // Its siblings clean up, so the leak gets out only when the culprit is the last of its class.
    Plant {
        topic: "Rates",
        state: "bench.Shop.rate",
        verdict: "victim",
        leak: "Shop.setRate(0); assertEquals(0, Shop.convert(6));",
        sibling: "Shop.resetRate(); assertEquals(4, Shop.convert(2));",
        check: "assertEquals(12, Shop.convert(6));",
    },
    Plant {
        topic: "Currency",
        state: "property:bench.currency",
        verdict: "victim",
        leak: r#"System.setProperty("bench.currency", "USD"); assertEquals("USD", Shop.currency());"#,
        sibling: "assertEquals(3, Shop.currency().length());",
        check: r#"assertEquals("EUR", Shop.currency());"#,
    },
    Plant {
        topic: "Price",
        state: "default:locale",
        verdict: "victim",
        leak: r#"java.util.Locale.setDefault(java.util.Locale.GERMANY); assertEquals("1,50", Shop.price(1.5));"#,
        sibling: "assertEquals(4, Shop.price(1.5).length());",
        check: r#"assertEquals("1.50", Shop.price(1.5));"#,
    },
    Plant {
        topic: "Login",
        state: "bench.Shop.USER",
        verdict: "victim",
        leak: r#"Shop.logIn("admin"); assertEquals("admin", Shop.user());"#,
        sibling: "assertEquals(5, Shop.user().length());",
        check: r#"assertEquals("guest", Shop.user());"#,
    },
    Plant {
        topic: "Stock",
        state: "bench.Shop.STOCK",
        verdict: "brittle",
        leak: r#"Shop.stock("tea", 7); assertEquals(7, Shop.inStock("tea"));"#,
        sibling: r#"assertEquals(0, Shop.inStock("coal"));"#,
        check: r#"assertEquals(7, Shop.inStock("tea"));"#,
    },
];
