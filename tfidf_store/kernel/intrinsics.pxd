# The processor instructions that C has no portable names for.
cdef extern from *:
    """
    #ifdef _MSC_VER
    #include <intrin.h>
    static __inline int count_trailing_zeros(unsigned long long word) {
        unsigned long place;
        _BitScanForward64(&place, word);
        return place;
    }
    static __inline int highest_set_bit(unsigned long long word) {
        unsigned long place;
        _BitScanReverse64(&place, word);
        return place;
    }
    #define fetch_ahead(address) ((void)0)
    #else
    #define fetch_ahead __builtin_prefetch
    #define highest_set_bit(word) (63 - __builtin_clzll(word))
    #define count_trailing_zeros __builtin_ctzll
    #endif
    """
    int count_trailing_zeros(unsigned long long word) nogil
    int highest_set_bit(unsigned long long word) nogil
    void fetch_ahead(const void *address) nogil
