//! The macros that turn one declaration of a builtin into its id and its catalog entry.

/// Declares the builtins of one area. The comment is the help, and its `synsema` examples are
/// tested. [`Parameter`](super::Parameter) explains the signature's notation.
macro_rules! builtins {
    (
        $(#[doc = $area_doc:literal])+
        $area:ident {
            $(
                $(#[doc = $help:literal])+
                $(#[effect($kind:ident $(, scope = $scope:ident)?)])*
                $(#[sql_text($sql_text:ident)])?
                $(#[replaced_by($replacement:ident)])?
                $(#[attributes($($attribute:ident),+)])?
                $id:ident = $name:ident($signature:literal),
            )+
        }
    ) => {
        $(#[doc = $area_doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $area {
            $($(#[doc = $help])+ $id,)+
        }

        impl $area {
            pub(super) const ALL: &[Self] = &[$(Self::$id),+];

            pub(super) fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($name) => Some(Self::$id),)+
                    _ => None,
                }
            }

            // Inlined, each crate would have its own copy of the entries for the loader to relocate.
            #[inline(never)]
            pub(super) fn entry(self) -> &'static super::Entry {
                match self {
                    $(Self::$id => &const {
                        super::Entry {
                            name: stringify!($name),
                            signature: $signature,
                            arity: super::Arity::of($signature),
                            effects: &[$(super::Effect {
                                capability: crate::capability::Capability::$kind,
                                scope: builtins!(@word $($scope)?),
                            }),*],
                            sql_text: builtins!(@word $($sql_text)?),
                            replaced_by: builtins!(@word $($replacement)?),
                            attributes: &[$($(super::Attribute::$attribute),+)?],
                            comment: concat!($($help, "\n"),+),
                        }
                    },)+
                }
            }
        }
    };
    (@word) => { None };
    (@word $word:ident) => { Some(stringify!($word)) };
}

/// Joins the areas into [`Builtin`](super::Builtin).
macro_rules! areas {
    ($($module:ident: $variant:ident($area:ident),)+) => {
        $(pub use $module::$area;)+

        /// A builtin that this runtime provides.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[expect(missing_docs, reason = "each area is described where it is declared")]
        pub enum Builtin {
            $($variant($area),)+
        }

        impl Builtin {
            /// Every builtin, area by area.
            pub fn all() -> impl Iterator<Item = Self> {
                std::iter::empty()$(.chain($area::ALL.iter().copied().map(Self::$variant)))+
            }

            /// The builtin that a program calls by this name.
            pub fn named(name: &str) -> Option<Self> {
                None$(.or_else(|| $area::named(name).map(Self::$variant)))+
            }

            /// Its declaration.
            #[inline]
            pub fn entry(self) -> &'static Entry {
                match self {
                    $(Self::$variant(id) => id.entry(),)+
                }
            }
        }
    };
}
