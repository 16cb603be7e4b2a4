// Prometheus's text format.
import { BUCKETS, type Durations } from './tally.js'

export type Labels = Record<string, string>
type Sample = [labels: Labels, value: number, suffix?: string]

/** A metric's name, its help text, and how to read it from what is measured. A counter's name ends in `_total`. */
export type Metric<Subject> = [name: string, help: string, read: (subject: Subject) => number]

/** Each metric, with a sample for each subject. */
export function families<Subject>(metrics: readonly Metric<Subject>[], subjects: readonly [Labels, Subject][]): string {
  const samplesOf = (read: (subject: Subject) => number) =>
    subjects.map(([labels, subject]): Sample => [labels, read(subject)])
  return metrics
    .map(([name, help, read]) => family(name, name.endsWith('_total') ? 'counter' : 'gauge', help, samplesOf(read)))
    .join('')
}

export function durations(name: string, tallies: readonly [Labels, Durations][]): string {
  const samples = tallies.flatMap(([labels, tally]): Sample[] => {
    let count = 0
    const buckets = [...BUCKETS, '+Inf'].map((bound, at): Sample => {
      count += tally.buckets[at] ?? 0
      return [{ ...labels, le: String(bound) }, count, '_bucket']
    })
    return [...buckets, [labels, tally.seconds, '_sum'], [labels, count, '_count']]
  })
  return family(name, 'histogram', 'Time that attempts took.', samples)
}

function family(shortName: string, type: string, help: string, samples: readonly Sample[]): string {
  const name = `feedwire_${shortName}`
  const lines = samples.map(([labels, value, suffix = '']) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${escapeLabel(text)}"`)
    return `${name}${suffix}{${pairs.join(',')}} ${value}\n`
  })
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`
}

function escapeLabel(text: string): string {
  return text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')
}
