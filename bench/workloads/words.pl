# Hashes, patterns and sorting over the words of a file.
use strict;
use warnings;

my (%seen, $doubled);
while (my $line = <>) {
    $seen{$_}++ for split ' ', $line;
    $doubled++ while $line =~ /([aeiou])\1/g;
    $line =~ s/\b(t\w+)/\u$1/g;
}
my @ranked = sort { $seen{$b} <=> $seen{$a} or $a cmp $b } keys %seen;
print "$doubled @ranked[0 .. 9]\n";
