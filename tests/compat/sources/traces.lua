-- Hot loops with side exits, coroutines, errors, callbacks from C, and a flush of the JIT's code.
local ffi = require("ffi")
ffi.cdef("void qsort(void *, size_t, size_t, int (*)(const int *, const int *));")

local function collatz(limit)
  local longest = 0
  for start = 1, limit do
    local value, steps = start, 0
    while value ~= 1 do
      value, steps = value % 2 == 0 and value / 2 or 3 * value + 1, steps + 1
    end
    longest = math.max(longest, steps)
  end
  return longest
end

local compare = ffi.cast("int (*)(const int *, const int *)", function(a, b) return a[0] - b[0] end)
for round = 1, 5 do
  local numbers, caught = ffi.new("int[1000]"), 0
  local squares = coroutine.wrap(function()
    for i = 1, 1000 do coroutine.yield(i * i % (1009 * round)) end
  end)
  for i = 0, 999 do
    numbers[i] = squares()
    caught = caught + (pcall(function() assert(numbers[i] % 7 > 0) end) and 0 or 1)
  end
  ffi.C.qsort(numbers, 1000, 4, compare)
  print(jit.status() and "compiled", collatz(5000 * round), numbers[500], caught)
  jit.flush()
end
