import { createRandom } from '../../__test__/support/random.mjs'

const LETTERS = [...'eeeettaaooiinnsshhrrdlcumwfgypbvk']

/** Gives a function that writes texts from 5,000 made-up words, of which a few are common, as in a language. */
export function createWriter() {
  const random = createRandom(3)
  const newWord = () => Array.from({ length: 2 + random.int(7) }, () => random.pick(LETTERS)).join('')
  const words = Array.from({ length: 5000 }, newWord)
  const commonFirst = () => words[Math.floor(words.length ** random.float())]
  const book = Array.from({ length: 60_000 }, commonFirst).join(' ')
  return (length) => {
    const start = random.int(book.length - length)
    return `A${book.slice(start, start + length - 2)}.`
  }
}
