// rilua links to these two functions, which Zig's MinGW has only inline, in its headers.
int _gmtime64_s(void *fields, const long long *time);
int _localtime64_s(void *fields, const long long *time);

int gmtime_s(void *fields, const long long *time) { return _gmtime64_s(fields, time); }
int localtime_s(void *fields, const long long *time) { return _localtime64_s(fields, time); }
