const TENANTS = { north: 'North', south: 'South' }
const SAMPLE_SIZE = 1000
const ENDED = ['completed', 'failed', 'cancelled', 'expired']
const REASONS = {
  tenant_concurrency: "Waiting for one of this tenant's imports to end",
  concurrency: 'Waiting for a free slot',
  no_worker: 'Waiting for a worker to start',
  paused: 'Waiting, since the queue is paused',
}

const number = new Intl.NumberFormat('en').format
const counted = (count, one, many) => `${number(count)} ${count === 1 ? one : many}`
const copyOf = (template) => document.getElementById(template).content.firstElementChild.cloneNode(true)

function accountOf({ state, reason, progress, output, error }) {
  if (state === 'running') return progress ? `${number(progress.done)} of ${number(progress.total)}` : 'Starting'
  if (state === 'completed') {
    const skipped = output.invalid > 0 ? `, and skipped ${counted(output.invalid, 'other line', 'other lines')}` : ''
    return `Imported ${counted(output.imported, 'address', 'addresses')}${skipped}`
  }
  if (state === 'cancelled') return 'Cancelled'
  if (state === 'retrying') return `Will try again: ${error}`
  return ENDED.includes(state) ? `Failed: ${error}` : (REASONS[reason] ?? 'Waiting')
}

function sampleFile() {
  const mark = Math.random().toString(36).slice(2, 6)
  const lines = Array.from({ length: SAMPLE_SIZE }, (_, n) => `reader-${mark}-${n}@example.com`)
  return new File([lines.join('\n')], `sample-${mark}.txt`)
}

function showTenant(tenant, title) {
  const [section, path] = [copyOf('tenant'), `tenants/${tenant}/imports`]
  const part = (selector) => section.querySelector(selector)
  const rows = new Map()
  let events

  async function send(method, url, body) {
    part('.problem').textContent = ''
    try {
      const response = await fetch(url, { method, headers: { 'content-type': 'application/json' }, body })
      if (!response.ok) part('.problem').textContent = (await response.json()).message
    } catch {
      part('.problem').textContent = 'The server cannot be reached.'
    }
  }

  async function upload(file) {
    await send('POST', path, JSON.stringify({ fileName: file.name, text: await file.text() }))
    follow()
  }

  /** The server follows the imports that it finds when the page connects, so each upload connects anew. */
  function follow() {
    events?.close()
    events = new EventSource(path)
    events.onmessage = ({ data }) => {
      const { status, addresses } = JSON.parse(data)
      part('.addresses').textContent = counted(addresses, 'address', 'addresses')
      update(rows.get(status.id) ?? addRow(status), status)
    }
  }

  function addRow({ id, input, addedAt }) {
    const row = copyOf('import')
    row.dataset.addedAt = addedAt
    row.querySelector('strong').textContent = input.fileName
    row.querySelector('progress').ariaLabel = input.fileName
    row.querySelector('button').onclick = () => send('DELETE', `${path}/${id}`)
    const older = [...part('ul').children].find((other) => Number(other.dataset.addedAt) < addedAt)
    rows.set(id, part('ul').insertBefore(row, older ?? null))
    return row
  }

  section.ariaLabel = title
  part('h2').textContent = title
  part('.sample').onclick = () => upload(sampleFile())
  part('.choose').onclick = () => part('input').click()
  part('input').onchange = async ({ target }) => {
    if (target.files.length > 0) await upload(target.files[0])
    // So that the same file can be chosen again.
    target.value = ''
  }
  document.querySelector('main').append(section)
  follow()
}

function update(row, status) {
  const { state, progress: { done = 0, total = 1 } = {} } = status
  row.dataset.state = state
  row.querySelector('progress').value = state === 'completed' ? 1 : done / total
  row.querySelector('.account').textContent = accountOf(status)
  row.querySelector('button').hidden = ENDED.includes(state)
}

for (const [tenant, title] of Object.entries(TENANTS)) showTenant(tenant, title)
