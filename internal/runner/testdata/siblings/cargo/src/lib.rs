#![deny(warnings)]

#[cfg(test)]
mod tests {
    use test_case::test_case;

    macro_rules! deals {
        ($name:ident, $cards:expr) => {
            #[test]
            fn $name() {
                assert!($cards > 0);
            }
        };
    }

    deals!(deals_one, 1);
    deals!(deals_two, 2);
    deals!(deals_three, 3);

    macro_rules! suits {
        ($($(#[$attribute:meta])* $name:ident: $cards:expr,)*) => {$(
            #[test]
            $(#[$attribute])*
            fn $name() {
                assert_eq!($cards, 13);
            }
        )*};
    }

    suits! {
        hearts: 13,
        spades: 13,
        clubs: 13,
    }

    macro_rules! games {
        ($game:ident) => {
            mod $game {
                #[test]
                fn ends() {}
            }
        };
    }

    games!(whist);
    games!(snap);

    #[test_case(1 => 2 ; "An ace")]
    #[test_case(2 => 4 ; "a two")]
    fn doubles(card: u8) -> u8 {
        card * 2
    }

    #[test_case(1 ; "low")]
    #[test_case(9 ; "high")]
    fn cuts(card: u8) {
        assert!(card > 0);
    }

    #[cfg(not(test))]
    #[test]
    fn shuffles() {}

    #[cfg(test)]
    #[test]
    fn shuffles() {}
}
