# The one processor instruction that C has no portable name for.
cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int count_trailing_zeros(unsigned long long word) {
        unsigned long place;
        _BitScanForward64(&place, word);
        return place;
    }
    #else
    #define count_trailing_zeros __builtin_ctzll
    #endif
    """
    int count_trailing_zeros(unsigned long long word) nogil
