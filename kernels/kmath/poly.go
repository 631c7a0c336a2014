package kmath

// Each polynomial was fitted by the Remez exchange in 200-bit arithmetic, on 400
// Chebyshev points of its interval, for the least maximum relative error in the
// function that it serves. Its coefficients were then rounded to nearest.

// exp2Poly approximates (2^f - 1) / f for |f| <= 1/2.
func exp2Poly(f float64) float64 {
	p := horner64(0.00015403510427032673, f, 0.0013390735068728164)
	p = horner64(p, f, 0.009618237485828391)
	p = horner64(p, f, 0.0555035743449299)
	p = horner64(p, f, 0.24022649795294929)
	return horner64(p, f, 0.6931471879261536)
}

// log2Poly approximates log2((1+s) / (1-s)) / s, where z = s² and |s| <= 3 - 2√2.
func log2Poly(z float64) float64 {
	p := horner64(0.3407301048997475, z, 0.4116727180117885)
	p = horner64(p, z, 0.5770835850112217)
	p = horner64(p, z, 0.9617966733412618)
	return horner64(p, z, 2.8853900817900873)
}

// tanPoly approximates (π²/4 - r²) * tan(r) / r, where z = r² and |r| <= π/4.
func tanPoly(z float64) float64 {
	p := horner64(-0.00018160804667557317, z, -0.004342747790744586)
	p = horner64(p, z, -0.17753343885280748)
	return horner64(p, z, 2.467401109535456)
}

// erfcPoly approximates e^(x²) * erfc(x) / u, where u = 1 / (x+2.5) and 0 <= x <=
// 10.5.
func erfcPoly(u float64) float64 {
	p := horner64(-273.1037554185077, u, 735.5612956612168)
	p = horner64(p, u, -742.5405910725848)
	p = horner64(p, u, 324.23760458477295)
	p = horner64(p, u, -66.14426989474995)
	p = horner64(p, u, 25.86679425808645)
	p = horner64(p, u, 5.162330509344516)
	p = horner64(p, u, 3.3498579671699984)
	p = horner64(p, u, 1.4063453277045672)
	return horner64(p, u, 0.5642591910572131)
}

// erfPoly approximates erf(x)/x - 1, where z = x² and |x| <= 1.
func erfPoly(z float32) float32 {
	p := horner(7.85385346e-05, z, -0.00080101908)
	p = horner(p, z, 0.00518832728)
	p = horner(p, z, -0.026853811)
	p = horner(p, z, 0.112835854)
	p = horner(p, z, -0.37612626)
	return horner(p, z, 0.128379166)
}

// logErfcPoly approximates ln(erfc(1+t)) for 0 <= t <= 3.
func logErfcPoly(t float32) float32 {
	p := horner(0.000186367484, t, -0.00182933768)
	p = horner(p, t, 0.00989539921)
	p = horner(p, t, -0.0415034629)
	p = horner(p, t, -0.843117595)
	p = horner(p, t, -2.6389668)
	return horner(p, t, -1.84960556)
}

// tanhPoly approximates (tanh(x) - x) / x³, where z = x² and |x| <= 5/8.
func tanhPoly(z float32) float32 {
	p := horner(-0.00570497476, z, 0.0206390768)
	p = horner(p, z, -0.0537397116)
	p = horner(p, z, 0.133314416)
	return horner(p, z, -0.333332807)
}

// asinPoly approximates (asin(s) - s) / s³, where z = s² and |s| <= 1/2.
func asinPoly(z float32) float32 {
	p := horner(0.0422184207, z, 0.0241476744)
	p = horner(p, z, 0.0454770885)
	p = horner(p, z, 0.0749524161)
	return horner(p, z, 0.166667536)
}
