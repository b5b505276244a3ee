-- The keys of calls that the staff have dealt with by hand. No payment with such a key is accepted.
CREATE TABLE settled (call_key TEXT PRIMARY KEY) STRICT;

-- It tells this shop's customer 1 from another shop's.
CREATE TABLE shop AS SELECT lower(hex(randomblob(8))) AS id;
