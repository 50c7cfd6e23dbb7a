// Recursion, allocation, sorting, maps and JSON. The argument is the number of rounds.
const tree = (depth) => (depth ? [tree(depth - 1), tree(depth - 1)] : []);
const size = (node) => node.reduce((sum, child) => sum + size(child), 1);

let total = 0;
for (let round = 0; round < Number(process.argv[2]); round++) {
  const numbers = Array.from({ length: 30000 }, (_, i) => (i * 7919 + round) % 10007);
  const seen = new Map();
  for (const word of numbers.map((n) => `w${(n % 512).toString(16)}`).join(" ").match(/\w+/g)) {
    seen.set(word, (seen.get(word) ?? 0) + 1);
  }
  numbers.sort((a, b) => b - a);
  total += size(tree(16)) + JSON.parse(JSON.stringify([...seen])).length + numbers[round];
}
console.log(total);
