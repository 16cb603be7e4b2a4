// The example's page in headless Chromium, with the data in a real Redis. Each test has users of its own.
import assert from 'node:assert/strict'
import { after, afterEach, before, describe, it } from 'node:test'
import { openFeedStore } from 'feedwire'
import { launchBrowser, skipWithoutBrowser } from '../support/browser.mjs'
import { startExample } from '../support/example.mjs'
import { startRedis } from '../support/redis-server.mjs'
import { deferred, until } from '../support/wait.mjs'
import { startCable } from './feed-page/cable.mjs'
import { bodiesOn, buttonIn, focusOf, goTo, lists, postWith, press, settles, shows, write } from './feed-page/steps.mjs'

describe('the example in a browser', { skip: skipWithoutBrowser() }, () => {
  // The tabs share one profile, and so its six connections to a host.
  let redis, app, browser, profile
  const errors = []

  before(async () => {
    redis = await startRedis({ args: ['--appendonly', 'yes', '--appendfsync', 'always'] })
    app = await startExample({ REDIS_URL: redis.url, RETRY_TIME: '20ms' })
    browser = await launchBrowser()
    profile = await browser.newContext({ locale: 'en-US', timezoneId: 'UTC' })
    profile.on('weberror', (failure) => errors.push(failure.error()))
  })

  afterEach(async () => {
    await Promise.all(profile.pages().map((page) => page.close()))
    assert.deepEqual(errors.splice(0), [])
  })

  after(async () => {
    await browser?.close()
    await app?.program.end('SIGKILL')
    await redis?.stop()
  })

  async function openTab(address, { origin = app.origin, status = 'Live' } = {}) {
    const page = await profile.newPage()
    await page.goto(`${origin}/#${address}`)
    await shows(page, '#status', status)
    return page
  }

  async function as(user, method, path, body) {
    const reply = await app.send(method, `/as/${user}${path}`, body)
    assert.ok(reply.status < 300, JSON.stringify(reply))
    return reply.body
  }
  const publish = (user, body) => as(user, 'POST', '/posts', { body })
  const storedBy = async (user) => (await app.get(`/users/${user}/posts`)).posts.map(({ body }) => body)

  /** A reader who follows a writer. */
  async function pair(name) {
    const [reader, writer] = [`${name}_reader`, `${name}_writer`]
    for (const id of [reader, writer]) await app.send('POST', '/users', { id, handle: id })
    await as(reader, 'PUT', `/following/${writer}`)
    return [reader, writer]
  }

  it('shows a post, its edit, its counts and its deletion in other tabs, as text', async () => {
    const [reader, writer] = await pair('tabs')
    const [reading, writing, twin] = [await openTab(reader), await openTab(writer), await openTab(reader)]
    const markup = '<img src=x onerror="document.title=1"> &amp; 😀'
    await write(writing, 'First')
    await lists(reading, 'First')
    await press(writing, 'Edit')
    await writing.getByLabel('Text').fill(markup)
    await press(writing, 'Save')
    await lists(reading, markup)

    await press(reading, 'Like, 0')
    await press(reading, 'Repost, 0')
    await twin.getByRole('button', { name: 'Like, 1', pressed: true }).waitFor()
    await writing.getByRole('button', { name: 'Repost, 1', pressed: false }).waitFor()
    await reading.getByRole('link', { name: 'Reply, 0' }).click()
    await reading.getByLabel('Your reply').fill(markup)
    await press(reading, 'Reply')
    await lists(reading, markup, markup)
    await writing.getByRole('link', { name: 'Reply, 1' }).waitFor()

    await goTo(writing, 'Notifications, 4 unread')
    const told = async () =>
      (await writing.locator('.notification p').allTextContents()).map((text) => text.split(' ')[1])
    await settles(told, ['replied', 'reposted', 'liked', 'followed'])
    for (const page of [reading, writing]) assert.equal(await page.locator('img').count(), 0)
    await press(writing, 'Mark all as read')
    await settles(() => writing.textContent('#unread'), '')

    await goTo(writing, 'Home')
    await press(writing, 'Delete')
    await press(writing.getByRole('dialog'), 'Delete')
    await lists(twin)
    await shows(reading, '#view', 'This post was deleted, or is not yours to see.')
  })

  it('has topics, Top, mutes, blocks and private accounts, and another tab follows each', async () => {
    const [reader, writer] = await pair('rules')
    const liked = await publish(writer, 'Liked')
    await publish('sample_news', 'On #Sailing')
    const [home, page] = [await openTab(reader), await openTab(`${reader}/topic/sailing`)]
    const view = page.locator('#view')
    await press(view, 'Follow #sailing')
    await lists(home, 'On #Sailing', 'Liked')

    await goTo(page, 'Top')
    await lists(page, 'On #Sailing', 'Liked')
    await as(writer, 'PUT', `/posts/${liked.id}/like`)
    await press(page, 'Show the new ranking')
    await lists(page, 'Liked', 'On #Sailing')

    await view.getByRole('link', { name: writer }).click()
    await press(view, `Mute ${writer}`)
    await lists(home, 'On #Sailing')
    await press(view, `Unmute ${writer}`)
    await lists(home, 'On #Sailing', 'Liked')
    await press(view, `Block ${writer}`)
    await press(page.getByRole('dialog'), 'Block')
    await lists(home, 'On #Sailing')
    await press(view, `Unblock ${writer}`)
    await lists(page, 'Liked')

    await home.goto(`${app.origin}/#${writer}/user/${writer}`)
    await home.getByRole('switch', { name: 'Private account' }).click()
    await lists(page)
    await press(view, `Request ${writer}`)
    await goTo(home, 'Notifications')
    await press(home, `Accept ${reader}`)
    await lists(page, 'Liked')
  })

  it('refuses a handle that is taken, adds a user, and reads older posts although a request fails', async () => {
    const [, writer] = await pair('older')
    const bodies = Array.from({ length: 45 }, (_, n) => `Number ${n}`)
    for (const body of bodies) await app.send('POST', `/users/${writer}/posts`, { body })
    const page = await openTab('bob')
    await page.getByLabel('Handle').fill(' @Alice ')
    await press(page, 'Add')
    await shows(page, '#side', '@alice is taken. Choose another handle.')
    assert.equal(await page.getByLabel('Act as').inputValue(), 'bob')
    await page.getByLabel('Handle').fill(' @Sample_Reader ')
    await press(page, 'Add')
    await settles(() => page.getByLabel('Act as').inputValue(), 'sample_reader')

    await press(page, `Follow ${writer}`)
    await until(async () => (await bodiesOn(page)).length === 20)
    const end = page.locator('#view .end')
    await page.route(/home\?cursor=/, (route) => route.abort())
    await end.scrollIntoViewIfNeeded()
    await shows(page, '#view', 'Could not load this. Trying again…')
    await page.unrouteAll()
    await until(async () => {
      await end.scrollIntoViewIfNeeded()
      return (await end.textContent()) === 'No older posts.'
    })
    assert.deepEqual(await bodiesOn(page), bodies.toReversed())

    await press(page, `Unfollow ${writer}`)
    await lists(page)
  })

  it('deletes one post for a double click, and only when that is confirmed', async () => {
    const [, writer] = await pair('twice')
    for (const body of ['One', 'Two', 'Three']) await publish(writer, body)
    const page = await openTab(writer)
    await buttonIn(postWith(page, 'Three'), 'Delete').dblclick()
    await press(page.getByRole('dialog'), 'Cancel')
    await buttonIn(postWith(page, 'Two'), 'Delete').dblclick()
    await buttonIn(page.getByRole('dialog'), 'Delete').dblclick()
    await lists(page, 'Three', 'One')
    await page.getByRole('dialog').waitFor({ state: 'detached' })
    assert.deepEqual(await storedBy(writer), ['Three', 'One'])
  })

  it('has one current user while the server is away, and misses nothing of that time', async (t) => {
    const [reader, writer] = await pair('away')
    await publish(reader, 'Mine')
    const cable = await startCable(t, app.port)
    const page = await openTab(reader, cable)
    await lists(page, 'Mine')
    // The released route, which a browser resumes by itself.
    await page.evaluate(async (id) => {
      const source = new EventSource(`users/${id}/live`)
      window.heard = []
      source.onmessage = ({ data }) => window.heard.push(JSON.parse(data).body)
      await new Promise((resolve) => source.addEventListener('start', resolve))
      source.addEventListener('start', () => window.heard.push('started again'))
    }, reader)

    cable.cut()
    await shows(page, '#status', 'Reconnecting')
    await page.getByLabel('Act as').selectOption(writer)
    await lists(page)
    await write(page, 'Sent later')
    await shows(page, '#outbox', `No answer yet. Trying again as ${writer}…`)
    cable.isCut = false
    await lists(page, 'Sent later')
    assert.deepEqual([await storedBy(reader), await storedBy(writer)], [['Mine'], ['Sent later']])
    await settles(() => page.evaluate(() => window.heard), ['Sent later'])
    await shows(page, '#status', 'Live')

    cable.cut()
    await shows(page, '#status', 'Reconnecting')
    await publish(writer, 'Trimmed away')
    await redis.cli('XTRIM', 'feed:events', 'MAXLEN', 0)
    cable.isCut = false
    await lists(page, 'Trimmed away', 'Sent later')
    await settles(() => page.evaluate(() => window.heard), ['Sent later', 'started again'])
  })

  it('neither wipes new text nor doubles a post when the reply to Post is slow, and then lost', async () => {
    const [, writer] = await pair('lost')
    // With a silent live connection, only a reply can tell the page that the post was stored.
    const page = await profile.newPage()
    await page.routeWebSocket(/live$/, () => {})
    await page.goto(`${app.origin}/#${writer}`)
    const [stored, typed] = [deferred(), deferred()]
    async function loseReply(route) {
      stored.resolve(await route.fetch())
      await typed.promise
      await route.abort()
    }
    await page.route(/\/posts$/, loseReply, { times: 1 })

    await write(page, 'Once')
    await stored.promise
    await page.getByLabel('Your post').pressSequentially('Next')
    typed.resolve()
    await lists(page, 'Once')
    await settles(() => page.locator('#outbox li').count(), 0)
    assert.equal(await page.getByLabel('Your post').inputValue(), 'Next')
    assert.deepEqual(await storedBy(writer), ['Once'])
  })

  it('follows as the one current user after a new user and Back', async () => {
    const [reader, writer] = await pair('back')
    const page = await openTab(`${writer}/people`)
    await page.getByLabel('Handle').fill('back_other')
    await press(page, 'Add')
    await settles(() => page.getByLabel('Act as').inputValue(), 'back_other')
    await buttonIn(page.locator('#side'), `Follow ${reader}`).waitFor()
    await page.goBack()
    await settles(() => page.locator('#side button').count(), 0)
    await press(page, `Follow ${reader}`)
    await settles(() => app.get(`/users/${reader}/followers`), { ids: [writer] })
  })

  it('gives the box the focus on Reply, however slow the thread is, and shows the reply among 45', async () => {
    const [reader, writer] = await pair('focus')
    const { id } = await publish(writer, 'Question')
    for (let n = 0; n < 45; n++) await as(writer, 'POST', '/posts', { body: `Answer ${n}`, replyTo: id })
    const page = await openTab(reader)
    const typed = deferred()
    await page.route(/\/posts\//, (route) => typed.promise.then(() => route.continue()))
    await page.getByRole('link', { name: 'Reply, 45' }).click()
    await settles(() => focusOf(page), 'Your reply')
    await page.keyboard.type('Mine')
    typed.resolve()
    await page.keyboard.press('Control+Enter')
    await settles(async () => (await bodiesOn(page)).slice(0, 3), ['Question', 'Mine', 'Answer 0'])
    await page.getByRole('link', { name: 'Reply, 46' }).click()
    await settles(() => focusOf(page), 'Your reply')
  })

  it('leaves no post that was discarded on its way', async () => {
    const [, writer] = await pair('undo')
    const page = await openTab(writer)
    const [discarded, stored] = [deferred(), deferred()]
    await page.route(/\/posts$/, async (route) => {
      await discarded.promise
      const response = await route.fetch()
      stored.resolve(response.status())
      await route.fulfill({ response })
    })
    await write(page, 'Regretted')
    await press(page, 'Discard')
    await shows(page, '#outbox', 'It may already have been sent. Taking it back…')
    discarded.resolve()
    assert.equal(await stored.promise, 201)
    await settles(() => page.locator('#outbox li').count(), 0)
    assert.deepEqual(await storedBy(writer), [])
    await lists(page)
  })

  it('comes back from a thread to the same place in home', async () => {
    const [reader, writer] = await pair('place')
    for (let n = 0; n < 45; n++) await publish(writer, `Number ${n}`)
    const page = await openTab(reader)
    const post = postWith(page, 'Number 10')
    await until(async () => {
      await page.locator('#view .end').scrollIntoViewIfNeeded()
      return (await post.count()) === 1
    })
    await post.scrollIntoViewIfNeeded()
    const { y } = await post.boundingBox()
    await post.locator('time').click()
    await lists(page, 'Number 10')
    await page.goBack()
    await shows(page, '#view', 'Number 11')
    assert.equal((await post.boundingBox()).y, y)
  })

  it('moves an edited post to its new topic, and says in plain words that it cannot be empty', async () => {
    const [, writer] = await pair('moved')
    await publish(writer, 'On #rowing')
    const page = await openTab(`${writer}/topic/rowing`)
    await press(page, 'Edit')
    await page.getByLabel('Text').fill(' ')
    await press(page, 'Save')
    await shows(page, 'dialog', 'A post cannot be empty. Write something, or delete it.')
    await page.getByLabel('Text').fill('On #diving')
    await press(page, 'Save')
    await lists(page)
    await page.goto(`${app.origin}/#${writer}/topic/diving`)
    await lists(page, 'On #diving')
  })

  it('finds each of 60 users, and acts as them', async (t) => {
    const crowded = await startExample({})
    t.after(() => crowded.program.end('SIGKILL'))
    const handles = Array.from({ length: 60 }, (_, n) => `member_${n}_x`)
    for (const id of handles) await crowded.send('POST', '/users', { id, handle: id })
    const page = await openTab('alice/people', { origin: crowded.origin })
    const names = () => page.getByRole('list', { name: 'People' }).locator('.name').allTextContents()
    const listed = await until(async () => (await names()).length > 0 && names())
    const unlisted = handles.find((handle) => !listed.includes(handle))
    await page.getByLabel('Find people').fill(` @${unlisted.toUpperCase().slice(0, -1)}`)
    await settles(names, [unlisted])
    await page.getByRole('link', { name: unlisted }).click()
    await page.getByRole('link', { name: 'Act as this user' }).click()
    await settles(() => page.getByLabel('Act as').inputValue(), unlisted)
  })

  it('keeps a club’s posts to its members, for as long as they are members', async () => {
    const [member, admin] = await pair('club')
    const [page, guest] = [await openTab(`${admin}/clubs`), await openTab(`${member}/club/chess-night`)]
    await page.getByLabel('Name of a new club').fill(' Chess Night ')
    await press(page, 'Start')
    await shows(page, '#view', 'You are its admin')
    await write(page, 'Board one')
    await lists(page, 'Board one')
    await guest.reload()
    await shows(guest, '#view', 'There is no such club, or you are not in it.')
    await goTo(guest, 'Home')
    await shows(guest, '#view', 'Nothing here yet. Follow someone, or write a post.')

    await page.getByRole('link', { name: 'Members' }).click()
    await page.getByLabel('Handle of a new member').fill(`@${member}`)
    await press(page, 'Add member')
    await lists(guest, 'Board one')
    await goTo(guest, 'Notifications, 1 unread')
    await guest.getByRole('link', { name: 'chess-night' }).click()
    await write(guest, 'Board two')
    await lists(guest, 'Board two', 'Board one')
    assert.equal(await guest.getByRole('button', { name: /^(Repost|Hide)/ }).count(), 0)
    assert.equal((await app.send('PUT', `/as/${member}/clubs/chess-night/members/alice`)).status, 403)

    await press(page, `Remove ${member}`)
    await shows(guest, '#view', 'There is no such club, or you are not in it.')
    await lists(guest)
  })

  it('shows a followers-only post to followers alone, and lists who they are', async () => {
    const [reader, writer] = await pair('circle')
    const page = await openTab(writer)
    await page.getByLabel('Audience').selectOption('Followers')
    await write(page, 'Between us')
    await shows(page, '.post', 'Followers only')
    const stranger = await openTab(`carol/user/${writer}`)
    await shows(stranger, '#view', 'No posts to show.')
    await press(stranger.locator('#view'), `Follow ${writer}`)
    await lists(stranger, 'Between us')

    const names = () => stranger.locator('#view .row .name').allTextContents()
    await stranger.getByRole('link', { name: '2 followers' }).click()
    await settles(names, ['carol', reader])
    await stranger.locator('#view').getByRole('link', { name: reader }).click()
    await stranger.getByRole('link', { name: '1 following' }).click()
    await settles(names, [writer])
  })

  it('shows a whole thread, in which its author hides a reply and all beneath it', async () => {
    const [reader, writer] = await pair('tree')
    const reply = async (user, body, replyTo) => (await as(user, 'POST', '/posts', { body, replyTo })).id
    const { id } = await publish(writer, 'Root')
    await reply('bob', 'Ruder', await reply('carol', 'Rude', id))
    let parent = id
    for (const body of ['One', 'Two', 'Three', 'Four']) parent = await reply('bob', body, parent)
    const [page, other] = [await openTab(`${writer}/post/${id}`), await openTab(`${reader}/post/${id}`)]
    await lists(other, 'Root', 'Rude', 'Ruder', 'One', 'Two', 'Three')
    const leftOf = async (body) => (await postWith(other, body).locator('.body').boundingBox()).x
    assert.ok((await leftOf('Two')) > (await leftOf('One')))
    assert.equal(await buttonIn(other, 'Hide').count(), 0)

    await press(postWith(page, 'Rude'), 'Hide')
    await lists(other, 'Root', 'One', 'Two', 'Three')
    await press(postWith(page, 'Rude'), 'Unhide')
    await lists(other, 'Root', 'Rude', 'Ruder', 'One', 'Two', 'Three')
    await other.getByRole('link', { name: 'More replies' }).click()
    await lists(other, 'Root', 'One', 'Two', 'Three', 'Four')
  })

  it('works in seven tabs', async () => {
    const [reader, writer] = await pair('seven')
    const pages = []
    for (let n = 0; n < 7; n++) pages.push(await openTab(n % 2 ? reader : writer))
    await write(pages.at(-1), 'To all')
    for (const page of pages) await lists(page, 'To all')
  })

  it('puts the feed first on a phone, keeps the keyboard’s place, and dates an old post', async (t) => {
    const [reader, writer] = await pair('keys')
    const store = await openFeedStore(redis.url)
    t.after(() => store.close())
    await store.publish({ authorId: writer, body: 'Old' }, Date.UTC(2020, 2, 14, 12))
    await publish(reader, 'x'.repeat(280))
    const page = await openTab(reader)
    await page.setViewportSize({ width: 360, height: 640 })
    await shows(page, '#view', 'Mar 14, 2020')
    assert.ok((await page.locator('.post').first().boundingBox()).y < 320)
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360)

    async function enter(control, focusAfter) {
      await control.press('Enter')
      await settles(() => focusOf(page), focusAfter)
    }
    await enter(buttonIn(postWith(page, 'Old'), 'Like, 0'), 'Like, 1')
    await enter(buttonIn(page, 'Delete'), 'Cancel')
    await enter(buttonIn(page.getByRole('dialog'), 'Delete'), 'Old')
    await page.getByLabel('Your post').fill('Typed')
    await enter(buttonIn(page, 'Post'), 'Your post')
    await enter(page.getByRole('link', { name: 'People' }), 'People')
    await enter(buttonIn(page, `Unfollow ${writer}`), `Follow ${writer}`)
  })

  it('makes a dead letter with the switch, and replays it with the button', async () => {
    const page = await openTab('alice/consumer')
    const toggle = async (checked) => {
      await page.getByRole('switch').click()
      await page.getByRole('switch', { name: 'Make the handler fail', checked }).waitFor()
    }
    await toggle(true)
    await write(page, 'Hello, @carol')
    await shows(page, '#dead', '1')
    await shows(page, '#letters', 'The failure switch is on.')

    await toggle(false)
    await press(page, 'Replay dead letters')
    await shows(page, '#activity', 'Post by alice: notified carol')
    await shows(page, '#dead', '0')
  })

  it('says so when Redis is down, and when the user no longer exists', async () => {
    const [reader, writer] = await pair('truth')
    const page = await openTab(reader)
    await redis.kill()
    await shows(page, '#status', 'Redis is down')
    assert.equal((await app.get(`/as/${reader}/home`)).error.message, 'Redis is down.')
    await redis.restart()
    await shows(page, '#status', 'Live')
    await publish(writer, 'Back')
    await lists(page, 'Back')

    await app.send('DELETE', `/users/${reader}`)
    await shows(page, '#status', 'No such user')
    await lists(page)
    await page.getByLabel('Act as').selectOption(writer)
    await shows(page, '#status', 'Live')
  })

  it('opens a store that has no sample users', async (t) => {
    const bare = await startExample({ SAMPLES: 'false' })
    t.after(() => bare.program.end('SIGKILL'))
    const page = await openTab('', { origin: bare.origin, status: 'No such user' })
    await page.getByLabel('Handle').fill('first')
    await page.keyboard.press('Enter')
    await shows(page, '#status', 'Live')
    await page.goto(bare.origin)
    await settles(() => page.getByLabel('Act as').inputValue(), 'first')
  })

  it('on Cassandra says what is off, and still posts, follows and deletes', async (t) => {
    const plain = await startExample({ FEED_URL: 'memory+cassandra://' })
    t.after(() => plain.program.end('SIGKILL'))
    const page = await openTab('carol', { origin: plain.origin, status: 'Not live' })
    assert.match(await page.textContent('#notice'), /Cassandra has no viewer/)
    const authors = () => page.locator('.post .name').allTextContents()
    await press(page, 'Follow bob')
    await settles(authors, ['carol', 'bob'])
    await write(page, 'Plain')
    await settles(authors, ['carol', 'carol', 'bob'])
    await press(postWith(page, 'Plain'), 'Delete')
    await press(page.getByRole('dialog'), 'Delete')
    await settles(authors, ['carol', 'bob'])
    assert.equal(await page.getByRole('button', { name: /^Like/ }).count(), 0)
  })
})
