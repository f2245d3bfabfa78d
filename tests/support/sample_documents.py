"""A small document in each format, with most of what the format allows. They are model-written."""

import io
import zipfile

PO = r"""# A title
msgid ""
msgstr ""
"Language: en\n"
"Content-Type: text/plain; charset=UTF-8\n"
"Plural-Forms: nplurals=2; plural=n != 1;\n"

#, fuzzy
#~ msgid "vieux"
#~ msgstr "old"

#. A hint
#: main.c:1
#, c-format
msgid "%d maison"
msgid_plural "%d maisons"
msgstr[0] ""
msgstr[1] ""

#| msgid "la porte"
msgctxt "door"
msgid "Julie a une <b>petite</b> table.\n"
msgstr ""

msgid "le journal"
msgstr "the "
  "gazette"

#, fuzzy
msgid "la voiture"
msgstr "the auto"
"""
XLIFF_1 = """\
<?xml version="1.0" encoding="UTF-8"?>
<xliff xmlns="urn:oasis:names:tc:xliff:document:1.2" version="1.2">
<file original="a" source-language="fr" datatype="html"><body>
  <trans-unit id="new">
    <source>Julie a une <g id="1">petite</g> table <x id="2"/>.</source>
    <note>A hint</note>
  </trans-unit>
  <trans-unit id="copy">
    <source>la <bpt id="1">&lt;b&gt;</bpt>maison<ept id="1">&lt;/b&gt;</ept></source>
    <target state="new">la <bpt id="1">&lt;b&gt;</bpt>maison<ept id="1">&lt;/b&gt;</ept></target>
  </trans-unit>
  <trans-unit id="done"><source>le journal</source><target>the gazette</target></trans-unit>
  <trans-unit id="unwanted"><source>le</source><target state="final"/></trans-unit>
  <group translate="no"><trans-unit id="spared"><source>la porte</source></trans-unit></group>
</body></file>
</xliff>
"""
XLIFF_2 = """\
<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="fr"><file id="f">
  <unit id="1">
    <segment id="new">
      <source>Julie a une <pc id="1">petite</pc> table <ph id="2"/>.</source>
    </segment>
    <ignorable><source> </source></ignorable>
    <segment id="copy"><source>la <sc id="3"/>maison<ec startRef="3"/></source></segment>
  </unit>
  <unit id="2">
    <segment id="done"><source>le journal</source><target>the gazette</target></segment>
  </unit>
  <unit id="3" translate="no"><segment id="spared"><source>la porte</source></segment></unit>
</file></xliff>
"""
HTML = """\
<!DOCTYPE html>
<html><head><meta charset=utf-8><title>la maison</title><script>a<b && "la porte"</script></head>
<BODY class=x><!-- la porte --><![if la porte]>
<p>Julie a une <B>petite</B> table.<br>le&nbsp;journal &amp; <code>la porte</code>
<p><img src=a.png alt='la voiture'> <a href="?a&amp;b" title="le journal">la maison</a>
<ul><li translate=no>la porte<li>la table</ul>
<pre>la </i>porte</pre>
</BODY></html>
"""
MARKDOWN = """\
---
title: la maison
layout: la porte
---
# la maison {#porte}

- [x] Julie a une **petite** table[^1].
- [le journal](la/porte "porte") et `la porte` \\* <kbd>la \\* porte</kbd> $porte_1$

> [!NOTE]
> la [voiture][porte] <http://la.porte>

[![la table](porte.svg)](porte)

| la table | a \\| b |
| --- | --: |

    la porte

<p align=center>la voiture</p>

[^1]: la petite maison
[^2]: la petite table

[porte]: http://la.porte
"""
SRT = """\
1
00:00:01,000 --> 00:00:02,000
{\\an8}Julie a une <i>petite</i> table.
2
00:00:03,000 --> 00:00:04,000 X1:10
- la maison
- le journal
"""
VTT = """\
WEBVTT la porte

NOTE la porte

porte
00:01.000 --> 00:02.000 align:start
\x20
<v porte>Julie a une <c.porte>petite</c> table.

00:03.000 --> 00:04.000
\x20

00:05.000 --> 00:06.000
la maison &amp; <00:05.500>le journal
"""
PARAGRAPHS = "  Julie a une\n  petite table.\n\n \nla maison\n"

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def run(text, setting=""):
    return f'<r><rPr>{setting}</rPr><t xml:space="preserve">{text}</t></r>'


def field(instruction, result):
    begin, separate, end = (
        f'<r><fldChar w:fldCharType="{kind}"/></r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<r><instrText>{instruction}</instrText></r>{separate}{result}{end}"


def word_part(root, content):
    return f'<{root} xmlns="{W}" xmlns:w="{W}">{content}</{root}>'


WORD_BODY = word_part(
    "document",
    f"<body><p><pPr><keepNext/></pPr>{run('Julie a u')}<proofErr/>{run('ne ')}"
    f'{run("petite", "<b/>")}{run(" table.")}<r><footnoteReference w:id="1"/></r></p>'
    f'<tbl><tr><tc><p><hyperlink w:anchor="a">{run("le journal", "<u/>")}</hyperlink>'
    f"<r><tab/><t>la</t><noBreakHyphen/><t>table </t></r>{field('PAGE', run('porte'))}</p></tc>"
    f'</tr></tbl><p><bookmarkStart w:id="0"/>{field("HYPERLINK porte", run("la maison"))}'
    f'<bookmarkEnd w:id="0"/>{run(" bleue")}</p></body>',
)


def docx(body=WORD_BODY):
    notes = word_part("footnotes", f"<footnote><p>{run('la voiture')}</p></footnote>")
    parts = {"word/document.xml": body, "word/footnotes.xml": notes, "word/media/a": "la porte"}
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


# Each file's name, with its format and its content.
SAMPLES = {
    "a.po": ("po", PO.encode()),
    "a.xlf": ("xliff", XLIFF_1.encode()),
    "a.xliff": ("xliff", XLIFF_2.encode()),
    "a.html": ("html", HTML.encode()),
    "a.md": ("markdown", MARKDOWN.encode()),
    "a.srt": ("srt", SRT.encode()),
    "a.vtt": ("vtt", VTT.encode()),
    "a.docx": ("docx", docx()),
    "a.txt": ("paragraphs", PARAGRAPHS.encode()),
}
