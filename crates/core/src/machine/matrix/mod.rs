//! Matrix multiplies: MFMA, SMFMAC, WMMA and SWMMAC.
