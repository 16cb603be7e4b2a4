/** The longest delay that `setTimeout` keeps. */
const MAX_DELAY = 2 ** 31 - 1

/** A timer for any delay. It gives the function that stops it. */
export function setLongTimeout(callback: () => void, delay: number): () => void {
  let timer: ReturnType<typeof setTimeout>
  const wait = (left: number): void => {
    timer = left > MAX_DELAY ? setTimeout(wait, MAX_DELAY, left - MAX_DELAY) : setTimeout(callback, left)
  }
  wait(delay)
  return () => clearTimeout(timer)
}
