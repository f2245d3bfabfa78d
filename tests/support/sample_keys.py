"""A small file of keys in each format, and a book in USFM. They are model-written.

Whatever must not be translated has the word porte.
"""

JSON = """\
{
  "menu": {
    "house": "la maison",
    "list": ["la table", 7, "le journal"],
    "link": "la voiture $t(porte.a)"
  },
  "cars_one": "{{count}} voiture",
  "cars_other": "{{count}} voitures",
  "icu": "Julie a {n, plural, one {# table} other {# tables}}.",
  "porte": true
}
"""
ARB = """\
{
  "@@locale": "fr",
  "house": "la maison {name}",
  "@house": {"description": "la porte", "placeholders": {"name": {"example": "la porte"}}},
  "car": "la voiture"
}
"""
WEBEXTENSION = """\
{
  // la porte
  "house": {
    "message": "la maison $NAME$",
    "description": "la porte",
    "placeholders": {"name": {"content": "$1", "example": "la porte"}}
  },
  "car": {"message": "la voiture"}
}
"""
YAML = """\
# la porte

fr:
  # une porte
  house: la maison  # cette porte
  car: &car 'la voiture'
  again: *car
  order:
    - :porte
    - "la table"
  long: |
    le journal
    la table
  cars:
    one: "%{count} voiture"
    other: "%{count} voitures"
  porte: true
"""
ANDROID = """\
<?xml version="1.0" encoding="utf-8"?>
<resources xmlns:xliff="urn:oasis:names:tc:xliff:document:1.2">
    <string name="app" translatable="false">la porte</string>
    <!-- la porte -->
    <string name="house">la maison</string>
    <string name="bold">Julie a une <b>petite</b> table <xliff:g id="a">porte</xliff:g>.</string>
    <string name="same">@string/porte</string>
    <plurals name="cars">
        <item quantity="one">%d voiture</item>
        <item quantity="other">%d voitures</item>
    </plurals>
    <string-array name="things">
        <item>la table</item>
        <item><![CDATA[le <i>journal</i>]]></item>
    </string-array>
</resources>
"""
STRINGS = """\
/* la porte */
"la porte" = "la maison";

// une porte
car = "la voiture de %@"; // cette porte
"""
PROPERTIES = """\
# la porte
porte = la maison
car:la voiture de {0}
long\\ porte le \\
    journal
"""
FLUENT = """\
## la porte

-porte = la table
    .gender = porte
# une porte
house = la maison { -porte }
    .title = le journal
cars =
    Julie a { $count ->
        [one] { $count } voiture
       *[other] { $count } voitures
    }.
"""
XCSTRINGS = """\
{
  "sourceLanguage" : "fr",
  "strings" : {
    "cars" : {
      "comment" : "la porte",
      "localizations" : {
        "fr" : {
          "variations" : {
            "plural" : {
              "one" : {
                "stringUnit" : {
                  "state" : "translated",
                  "value" : "%lld voiture"
                }
              },
              "other" : {
                "stringUnit" : {
                  "state" : "translated",
                  "value" : "%lld voitures"
                }
              }
            }
          }
        }
      }
    },
    "la maison" : {

    },
    "la porte" : {
      "shouldTranslate" : false
    }
  },
  "version" : "1.0"
}
"""
USFM = r"""\id MRK la porte
\h la maison
\c 1
\s1 le journal
\r (porte 1:1)
\p
\v 1 Julie a une \w petite|lemma="porte"\w* table.\f + \fr 1:1 \ft la voiture\f*
\v 2 Julie a
\q1 une \wj maison\wj*.\x - \xo 1:2 \xt la porte\x*
\q2
\v 3 \qt-s |who="porte"\*la table\qt-e\* \fig la maison|src="porte.png"\fig*
"""

# Each file's name, with its format and its content.
KEYED = {
    "a.json": ("json", JSON.encode()),
    "a.arb": ("json", ARB.encode()),
    "a.jsonc": ("json", WEBEXTENSION.encode()),
    "a.yml": ("yaml", YAML.encode()),
    "a.xml": ("android", ANDROID.encode()),
    "a.strings": ("strings", STRINGS.encode()),
    "a.properties": ("properties", PROPERTIES.encode()),
    "a.ftl": ("fluent", FLUENT.encode()),
    "a.xcstrings": ("xcstrings", XCSTRINGS.encode()),
    "a.usfm": ("usfm", USFM.encode()),
}
