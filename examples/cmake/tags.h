#pragma once

#include <vector>

// The different values of `tags`, each where it first appeared.
std::vector<int> unique_tags(const std::vector<int> &tags);
