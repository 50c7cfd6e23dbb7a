-- Recursion, allocation, sorting and strings. The argument is the number of rounds.
local function tree(depth)
  return depth == 0 and {} or { tree(depth - 1), tree(depth - 1) }
end

local function size(node)
  return node[1] and 1 + size(node[1]) + size(node[2]) or 1
end

local total = 0
for round = 1, tonumber(arg[1]) do
  local numbers, words, seen = {}, {}, {}
  for i = 1, 10000 do
    numbers[i] = (i * 7919 + round) % 10007
    words[i] = string.format("w%x", numbers[i] % 512)
  end
  table.sort(numbers, function(a, b) return a > b end)
  for word in table.concat(words, " "):gmatch("%w+") do
    seen[word] = (seen[word] or 0) + 1
  end
  total = total + size(tree(14)) + numbers[round] + seen.w1
end
print(total)
