-- No id, topic or kind holds a control character, so a list of them is stored and passed with tabs between.
local Tabs = {}

function Tabs.split(joined)
  local parts = {}
  for part in (joined or ''):gmatch('[^\t]+') do
    parts[#parts + 1] = part
  end
  return parts
end

-- The bounds of a range by bytes that holds all members whose first part is `first`.
function Tabs.starting_with(first)
  return '[' .. first .. '\t', '(' .. first .. '\n'
end

return Tabs
