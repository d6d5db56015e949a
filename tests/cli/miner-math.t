#!/usr/bin/env bash
test_description="the miner's mathematics agrees with PyWavelets and scikit-learn"
# shellcheck source=tests/lib/setup.sh
. "$(dirname "$0")/../lib/setup.sh"

if /usr/bin/python3 -c 'import pywt, sklearn' 2>/dev/null; then
    test_set_prereq REFERENCES
fi

compare() {
    /usr/bin/python3 "$SOURCE/tests/helpers/math_reference.py" "$BUILD/tests/helpers/mathtool" "$1"
}

test_expect_success REFERENCES 'the derived taps are those of dmey, and orthogonal' 'compare taps'
test_expect_success REFERENCES 'approximations at levels 1 to 3' 'compare wavelet'
test_expect_success REFERENCES 'the ordering, distances and clusters of OPTICS' 'compare optics'
test_expect_success REFERENCES 'local outlier factors' 'compare lof'
test_expect_success REFERENCES 'time warping, against the plain recurrence' 'compare dtw'

test_done
