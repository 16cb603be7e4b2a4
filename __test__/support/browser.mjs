// A real browser for tests: the machine's own Chromium, driven by playwright-core, which downloads nothing.
import { findOnPath } from '../../scripts/lib/run.mjs'
import { skipWithout } from './programs.mjs'

const CHROMIUM = process.env.CHROMIUM_PATH?.trim() || 'chromium'

/** They keep Chromium from calling any host but the one under test. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

export const skipWithoutBrowser = () =>
  skipWithout(CHROMIUM, 'Install it, or set CHROMIUM_PATH to a Chromium or Chrome.')

/** Starts headless Chromium with an empty profile, and gives Playwright's `Browser`. The caller closes it. */
export async function launchBrowser() {
  const { chromium } = await import('playwright-core')
  return chromium.launch({ executablePath: findOnPath(CHROMIUM), args: FLAGS })
}
