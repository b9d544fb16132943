// Charts: a finding's two bars, rows of dots or bars, and plots of any other kind.
#import "parts.typ": *

#let inks = (accent, rgb("#dd6b0d"), rgb("#12906b"))

#let bars(found, lead, colour: colours.flag, names: auto) = {
  let low = calc.min(0, ..found.map(bar => bar.value))
  let span = calc.max(calc.max(0, ..found.map(bar => bar.value)) - low, 1e-12)
  set text(7.8pt)
  set par(leading: 0.35em)
  grid(
    columns: (names, 1fr, auto),
    column-gutter: 5pt,
    row-gutter: 5pt,
    align: (right + horizon, horizon, right + horizon),
    ..found.enumerate().map(((at, bar)) => (
      text(fill: muted, bar.label),
      pdf.artifact(box(width: 100%, height: 8pt, {
        place(dx: (calc.min(bar.value, 0) - low) / span * 100%, rect(
          width: calc.abs(bar.value) / span * 100%,
          height: 8pt,
          fill: if at == lead { colour } else { rgb("#a9b4c2") },
        ))
        place(dx: -low / span * 100%, dy: -2pt, line(angle: 90deg, length: 12pt, stroke: 0.5pt + muted))
      })),
      text(weight: if at == lead { 600 } else { 400 }, bar.text),
    )).flatten(),
  )
}

// Each series has its own shape, so that colour is never the only signal.
#let symbol(at) = {
  let ink = inks.at(at)
  if at == 0 { circle(radius: 2.6pt, fill: ink) }
  else if at == 1 { square(size: 5.2pt, fill: ink) }
  else { circle(radius: 2.6pt, fill: white, stroke: 1.1pt + ink) }
}

#let rows(found) = block(above: 1.15em, below: 0.9em, breakable: false, {
  let count = found.series.len()
  let step = 8pt + 5pt * count
  let height = step * found.labels.len()
  let centred(x, y, body) = place(dx: x * 100% - 2cm, dy: y, box(width: 4cm, align(center, body)))
  caption(found.title)
  set text(7.5pt)
  let plot = box(width: 100%, height: height + 34pt, {
    for (x, label) in found.ticks {
      place(dx: x * 100%, dy: 10pt, line(angle: 90deg, length: height, stroke: 0.4pt + rule))
      centred(x, height + 14pt, text(fill: muted, label))
    }
    for (x, label) in found.guides {
      let dashes = (paint: muted, thickness: 0.7pt, dash: "dashed")
      place(dx: x * 100%, dy: 8pt, line(angle: 90deg, length: height + 2pt, stroke: dashes))
      centred(x, 0pt, text(fill: muted, label))
    }
    centred(0.5, height + 25pt, box(width: 12cm, text(fill: muted, found.axis)))
    for (at, series) in found.series.enumerate() {
      let ink = inks.at(at)
      for (row, x, low, high, under, over) in series.marks {
        let y = 10pt + step * (row + 0.5) + 5pt * (at - (count - 1) / 2)
        if series.bars {
          let start = calc.min(x, found.zero)
          let bar = rect(width: calc.abs(x - found.zero) * 100%, height: 5pt, fill: ink.lighten(35%))
          place(dx: start * 100%, dy: y - 2.5pt, bar)
        }
        place(dx: low * 100%, dy: y, line(length: (high - low) * 100%, stroke: 1pt + ink))
        for (cut, end, way) in ((under, low, -1), (over, high, 1)).filter(each => each.first()) {
          place(dx: end * 100%, dy: y, polygon(fill: ink, (0pt, -2.5pt), (way * 4pt, 0pt), (0pt, 2.5pt)))
        }
        if not series.bars { place(dx: x * 100% - 2.6pt, dy: y - 2.6pt, symbol(at)) }
      }
    }
  })
  let names = pad(top: 10pt, stack(..found.labels.map(name => box(
    width: 100%, height: step, clip: true, align(right + horizon, name),
  ))))
  let longest = calc.max(0, ..found.labels.map(name => name.clusters().len()))
  figure(alt: found.alt, outlined: false, {
    set align(left)
    set par(leading: 0.2em)
    grid(columns: (calc.min(longest * 4.4pt + 6pt, 7cm), 1fr, 1cm), column-gutter: 8pt, names, plot)
    if count > 1 {
      let keys = found.series.enumerate().map(((at, series)) => [#box(symbol(at)) #series.name])
      align(center, keys.join(h(1.5em)))
    }
  })
})

// A plot is laid out in pixels. At this size its type is as large as a table's.
#let px = 0.64pt
#let picture(source, width) = image(bytes(source), format: "svg", width: (width + 10) * px)

#let plot(found) = block(above: 1.1em, below: 0.9em, breakable: false, {
  caption(found.title)
  set text(7.5pt, fill: muted)
  set par(leading: 0.3em, spacing: 0.6em)
  let (width, height) = found.size.map(size => size * px)
  let across(y, stroke) = place(dy: y * px, line(length: width, stroke: stroke))
  let upright(x, stroke) = place(dx: x * px, line(angle: 90deg, length: height, stroke: stroke))
  let dashes = (paint: muted, thickness: 0.7pt, dash: "dashed")
  let slot = width / calc.max(found.ticks.at(0).len(), 1)
  let longest = calc.max(1, ..found.ticks.at(0).map(tick => tick.at(1).clusters().len()))
  let under = 9pt * calc.min(calc.ceil(longest * 4.6pt / slot), 3)
  let named = found.guides.at(0).filter(guide => guide.at(1) != "")
  let marks = box(width: width, height: height + under + 4pt, {
    for (x, label) in found.ticks.at(0) {
      if found.ruled.at(0) { upright(x, 0.4pt + rule) }
      place(dx: x * px - slot / 2, dy: height + 3pt, box(
        width: slot, height: under, inset: 1pt, clip: true, align(center, label),
      ))
    }
    for (y, label) in found.ticks.at(1) {
      if found.ruled.at(1) { across(y, 0.4pt + rule) }
      place(dx: -found.left * px, dy: y * px - 4.5pt, box(
        width: found.left * px - 4pt, height: 9pt, inset: (top: 1.7pt), clip: true, align(right, label),
      ))
    }
    across(found.size.at(1), 0.6pt + muted)
    place(dx: -5 * px, dy: -5 * px, picture(found.marks, found.size.at(0)))
    for (x, _) in found.guides.at(0) { upright(x, dashes) }
    // Neighbouring labels take turns on two lines, and each leans away from the nearer edge.
    for (at, (x, label)) in named.enumerate() {
      let dy = -8pt - 9pt * calc.rem(at, 2)
      context {
        let own = measure(label).width
        place(dx: calc.max(0pt, calc.min(x * px - own / 2, width - own)), dy: dy, label)
      }
    }
    for (y, label) in found.guides.at(1) {
      across(y, dashes)
      place(right, dy: y * px - 8pt, label)
    }
  })
  figure(alt: found.alt, outlined: false, block(width: 680 * px, {
    set align(left)
    if found.axes.at(1) != "" { par(found.axes.at(1)) }
    pad(left: found.left * px, bottom: 4pt, top: 4pt + 9pt * calc.min(named.len(), 2), {
      block(marks)
      if found.axes.at(0) != "" { block(width: width, align(center, found.axes.at(0))) }
    })
    par(leading: 0.5em, found.keys.map(((swatch, name, faint)) => box(grid(
      columns: 2,
      column-gutter: 2pt,
      box(height: 5.5pt, align(horizon, picture(swatch, 30))),
      text(fill: if faint { muted } else { ink }, name),
    ))).join(h(1em, weak: true) + sym.zws))
  }))
})
