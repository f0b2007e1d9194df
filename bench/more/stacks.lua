-- A state machine: run a postfix program on a stack, choosing each step by its name.
local function run(program, x)
  local stack = {}
  for _, instruction in ipairs(program) do
    local name = instruction.name
    if name == "push" then
      stack[#stack + 1] = instruction.value
    elseif name == "load" then
      stack[#stack + 1] = x
    else
      local right = table.remove(stack)
      if name == "add" then
        stack[#stack] = (stack[#stack] + right) % 10007
      else
        stack[#stack] = stack[#stack] * right % 10007
      end
    end
  end
  return stack[1]
end

local function main(rounds)
  local program = { { name = "load" } }
  for i = 0, 99 do
    program[#program + 1] = { name = "push", value = i + 2 }
    program[#program + 1] = { name = "load" }
    program[#program + 1] = { name = "add" }
    program[#program + 1] = { name = "multiply" }
  end
  local checksum = 0
  for x = 0, rounds - 1 do
    checksum = (checksum * 31 + run(program, x)) % 1000000007
  end
  return checksum
end

local SIZE = tonumber(arg[1]) or 12000
print(main(SIZE))
