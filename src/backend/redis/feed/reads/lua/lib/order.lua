-- The order of a list. A *place* in one is a `time` and an `id`, and ids decide among places of the same time.
local Order = {}

-- Lua's own `<` on strings follows the server's locale, and a sorted set's order follows the bytes.
local function is_id_below(a, b)
  a.bytes, b.bytes = a.bytes or { a.id:byte(1, -1) }, b.bytes or { b.id:byte(1, -1) }
  local x, y = a.bytes, b.bytes
  for at = 1, #x do
    if x[at] ~= y[at] then
      return x[at] < (y[at] or -1)
    end
  end
  return #x < #y
end

-- Whether `a` comes before `b`, from the oldest up.
function Order.up(a, b)
  return a.time < b.time or a.time == b.time and is_id_below(a, b)
end

function Order.down(a, b)
  return a.time > b.time or a.time == b.time and is_id_below(b, a)
end

-- The nth highest of at least n numbers, by quickselect. It reorders them.
function Order.nth_highest(numbers, n)
  local low, high = 1, #numbers
  while low < high do
    local pivot, left, right = numbers[n], low, high
    while left <= right do
      while numbers[left] > pivot do
        left = left + 1
      end
      while numbers[right] < pivot do
        right = right - 1
      end
      if left <= right then
        numbers[left], numbers[right], left, right = numbers[right], numbers[left], left + 1, right - 1
      end
    end
    low, high = right < n and left or low, left > n and right or high
  end
  return numbers[n]
end

return Order
