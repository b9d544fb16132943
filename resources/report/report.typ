// The pages of the report and its appendix. All that they say arrives from engine/export/pdf.py.
#import "charts.typ": *

#let doc = json(bytes(sys.inputs.contents))
#let name = if doc.first == none { doc.title + ": technical appendix" } else { doc.title }

#set document(title: name, author: (doc.author, doc.organisation).filter(a => a != ""))
#set text(
  font: json(bytes(sys.inputs.fonts)),
  size: 9.5pt, fill: ink, lang: "en", region: doc.region, hyphenate: false,
)
#set par(leading: 0.58em, spacing: 0.85em)
#set page(
  paper: doc.paper,
  margin: (x: 2cm, top: 2cm, bottom: 1.8cm),
  header: context {
    set text(7.5pt, fill: muted)
    let marks = (doc.legend, doc.mark).filter(a => a != "").map(a => text(weight: 600, a))
    grid(
      columns: (1fr, 1.6fr), gutter: 1em, align: (left, right),
      if here().page() > 1 { name }, marks.join(h(1.5em)),
    )
  },
  footer: context {
    set text(7.5pt, fill: muted)
    doc.program
    if here().page() > 1 [ · data fingerprint #doc.fingerprint.slice(0, 12)]
    h(1fr)
    [Page #here().page() of #counter(page).final().first()]
  },
)

#show title: set text(if doc.title.len() > 60 { 15pt } else if doc.title.len() > 34 { 18pt } else { 22pt }, weight: 600)
#show heading: set text(weight: 600)
#show heading.where(level: 1): set text(14pt, fill: accent)
#show heading.where(level: 1): set block(above: 1.6em, below: 0.8em)
#show heading.where(level: 2): set text(11pt)
#show heading.where(level: 2): set block(above: 1.4em, below: 0.75em)

#let record(found) = if found.record != "" {
  block(stroke: (left: 1.5pt + rule), inset: (left: 6pt, y: 2pt), text(8.8pt, found.record))
}

#let details(found) = grid(
  columns: if found.bars.len() > 0 { (1fr, 5.2cm) } else { (1fr,) },
  column-gutter: 14pt,
  found.body,
  ..if found.bars.len() > 0 { (bars(found.bars, found.lead, colour: colours.at(found.tone), names: 1.9cm),) },
)

#let item(found) = block(breakable: found.record.len() > 600, above: 2em, grid(
  columns: (24pt, 1fr),
  move(dy: -3.5pt, box(width: 16pt, height: 16pt, radius: 8pt, fill: colours.at(found.tone),
    align(center + horizon, text(9pt, fill: white, weight: 600, found.number)))),
  {
    set block(spacing: 1em)
    block(par(text(1.14em, weight: 600, found.title)))
    if found.body != "" { details(found) }
    if found.action != "" { block(text(fill: accent, weight: 600, found.action)) }
    record(found)
  },
))

#let method(found) = {
  set text(8.2pt)
  set par(leading: 0.52em, spacing: 0.95em)
  for paragraph in found.paragraphs {
    // A first sentence of a few words is the paragraph's subject.
    let subject = paragraph.find(regex("^[A-Za-z0-9-]+(,? [A-Za-z0-9-]+){0,4}\\. "))
    par(if subject == none { paragraph } else {
      text(weight: 600, subject) + paragraph.slice(subject.len())
    })
  }
  if found.terms.len() > 0 {
    caption[In the tables]
    pairs(found.terms, size: 7.8pt, gap: 0.6em, names: 4.2cm)
  }
}

#let blocks(found) = for each in found {
  if each.kind == "statement" { statement(each, doc.tones) }
  else if each.kind == "heading" { heading(level: 2, each.text) }
  else if each.kind == "pairs" { pairs(each.lines) }
  else if each.kind == "item" { item(each) }
  else if each.kind == "rows" { rows(each) }
  else if each.kind == "plot" { plot(each) }
  else if each.kind == "method" { method(each) }
  else { sheet(each) }
}

#let masthead = {
  set block(spacing: 0.9em)
  if doc.organisation != "" { block(text(11pt, weight: 600, fill: accent, doc.organisation)) }
  title(name)
  if doc.byline != "" { block(text(fill: muted, doc.byline)) }
}

#masthead
#if doc.first == none {
  par(small[In tables, the small figures with a number are its 95% interval. #doc.privacy])
  outline(depth: 2)
} else {
  let first = doc.first
  set text(10.5pt)
  set par(leading: 0.66em)
  block(above: 1em, text(fill: muted, first.subject))
  if first.notices.len() > 0 {
    block(above: 1.2em, fill: rgb("#fdf4de"), radius: 3pt, inset: 9pt, width: 100%,
      for notice in first.notices { par(text(9.2pt, notice)) })
  }
  block(above: 2em, below: 0.4em, stroke: (bottom: 0.7pt + rule), inset: (bottom: 8pt), width: 100%,
    heading(level: 1, first.heading))
  for found in first.items { item(found) }
  if first.more != "" { block(above: 1.2em, inset: (left: 24pt), text(fill: muted, first.more)) }
  block(above: 2em, fill: wash, radius: 3pt, inset: 12pt, width: 100%, grid(
    columns: (6.4cm, 1fr), row-gutter: 1.1em, column-gutter: 8pt,
    ..first.answers.map(found => (
      text(9.5pt, weight: 600, found.question), statement(found, doc.tones, indent: true),
    )).flatten(),
  ))
  set block(spacing: 1.2em)
  for found in first.others { statement(found, doc.tones, indent: true) }
  if first.action != "" { block(text(fill: accent, weight: 600, first.action)) }
  block(text(8.8pt, fill: muted, first.folds.join(h(2em))))
  v(1fr)
  block(stroke: (top: 0.5pt + rule), inset: (top: 8pt), width: 100%, small(first.caveat))
}
#pagebreak(weak: true)

// A page for each main finding, with as many of its exhibits as fit.
#for found in doc.pages {
  context {
    let body = {
      heading(level: 1)[Finding #found.item.number: the evidence]
      item(found.item)
      blocks(found.blocks)
    }
    let height(part) = measure(part, width: page.width - 4cm).height + 0.5cm
    let room = page.height - 3.8cm - height(body)
    body
    for extra in found.extras.map(each => blocks((each,))) {
      let taken = height(extra)
      if taken < room { room -= taken; extra }
    }
  }
  pagebreak(weak: true)
}

#for chapter in doc.chapters {
  heading(level: 1, chapter.title)
  blocks(chapter.blocks)
}

#if doc.sign {
  block(breakable: false, above: 1.8em, {
    heading(level: 1)[Sign-off]
    par[I have read this report. To my knowledge, it describes the data and the choices made.]
    let blank(name, filled: "") = {
      block(height: 1.1cm, width: 100%, below: 4pt, inset: (bottom: 4pt), stroke: (bottom: 0.5pt + muted),
        align(bottom, filled))
      small(name)
    }
    grid(
      columns: (3fr, 3fr, 1.6fr),
      column-gutter: 14pt,
      row-gutter: 6pt,
      blank("Prepared by (name and role)", filled: doc.author), blank("Signature"), blank("Date"),
      blank("Reviewed by (name and role)"), blank("Signature"), blank("Date"),
    )
  })
}
