package math64

import "math"

// Each polynomial was fitted by the Remez exchange in 200-bit arithmetic, on 400
// Chebyshev points of its interval, for the least maximum relative error in the
// function that it serves. Its coefficients were then rounded to nearest.

// expPoly approximates (e^r - 1 - r) / r² for |r| <= ln(2)/2.
func expPoly(r float64) float64 {
	p := math.FMA(2.087532178688062e-09, r, 2.510897742791099e-08)
	p = math.FMA(p, r, 2.7557402626452793e-07)
	p = math.FMA(p, r, 2.7557244378466736e-06)
	p = math.FMA(p, r, 2.480158717262308e-05)
	p = math.FMA(p, r, 0.0001984126988596144)
	p = math.FMA(p, r, 0.0013888888888962286)
	p = math.FMA(p, r, 0.008333333333321693)
	p = math.FMA(p, r, 0.04166666666666651)
	p = math.FMA(p, r, 0.16666666666666677)
	return math.FMA(p, r, 0.5)
}

// logPoly approximates (2*atanh(s) - 2s) / s³, where z = s² and |s| <= 3 - 2√2.
func logPoly(z float64) float64 {
	p := math.FMA(0.14796093617277437, z, 0.15314036960243443)
	p = math.FMA(p, z, 0.18183564824252263)
	p = math.FMA(p, z, 0.22222198564300458)
	p = math.FMA(p, z, 0.28571428742466337)
	p = math.FMA(p, z, 0.3999999999941437)
	return math.FMA(p, z, 0.6666666666666734)
}

// powPoly approximates (2*atanh(u/2) - u - u³/12) / u⁵, where z = u² and |u| <= 6 -
// 4√2.
func powPoly(z float64) float64 {
	p := math.FMA(2.2867225329100104e-07, z, 8.907179784405444e-07)
	p = math.FMA(p, z, 4.069921084431049e-06)
	p = math.FMA(p, z, 1.8779976649473243e-05)
	p = math.FMA(p, z, 8.877841245269245e-05)
	p = math.FMA(p, z, 0.0004340277776862594)
	p = math.FMA(p, z, 0.0022321428571441494)
	return math.FMA(p, z, 0.012499999999999994)
}

// sinPoly approximates (sin(r) - r) / r³, where z = r² and |r| <= π/4.
func sinPoly(z float64) float64 {
	p := math.FMA(1.5896166539720578e-10, z, -2.505074669654323e-08)
	p = math.FMA(p, z, 2.7557313614780966e-06)
	p = math.FMA(p, z, -0.00019841269829571107)
	p = math.FMA(p, z, 0.008333333333322096)
	return math.FMA(p, z, -0.1666666666666663)
}

// cosPoly approximates (cos(r) - 1 + r²/2) / r⁴, where z = r² and |r| <= π/4.
func cosPoly(z float64) float64 {
	p := math.FMA(-1.1358492066281266e-11, z, 2.08757000040262e-09)
	p = math.FMA(p, z, -2.7557314173290874e-07)
	p = math.FMA(p, z, 2.4801587288831494e-05)
	p = math.FMA(p, z, -0.0013888888888873025)
	return math.FMA(p, z, 0.041666666666666595)
}

// atanPoly approximates (atan(t) - t) / t³, where z = t² and |t| <= 1.
func atanPoly(z float64) float64 {
	p := math.FMA(1.3225420109602664e-05, z, -0.0001521646936261651)
	p = math.FMA(p, z, 0.0008313415002438544)
	p = math.FMA(p, z, -0.002884980305949767)
	p = math.FMA(p, z, 0.007196636699320027)
	p = math.FMA(p, z, -0.013900769616696911)
	p = math.FMA(p, z, 0.021985100550223624)
	p = math.FMA(p, z, -0.029904082104695535)
	p = math.FMA(p, z, 0.03664206766524687)
	p = math.FMA(p, z, -0.042191875055698276)
	p = math.FMA(p, z, 0.04722325840623079)
	p = math.FMA(p, z, -0.052535197386341013)
	p = math.FMA(p, z, 0.0588052811055573)
	p = math.FMA(p, z, -0.06666404112868816)
	p = math.FMA(p, z, 0.07692279846816008)
	p = math.FMA(p, z, -0.09090907003707485)
	p = math.FMA(p, z, 0.11111111007071053)
	p = math.FMA(p, z, -0.14285714282576792)
	p = math.FMA(p, z, 0.19999999999951493)
	return math.FMA(p, z, -0.3333333333333307)
}

// asinPoly approximates (asin(s) - s) / s³, where z = s² and |s| <= 1/2.
func asinPoly(z float64) float64 {
	p := math.FMA(0.03195926626726363, z, -0.016294568286543645)
	p = math.FMA(p, z, 0.01957426337911195)
	p = math.FMA(p, z, 0.006510704628719941)
	p = math.FMA(p, z, 0.012173318729072055)
	p = math.FMA(p, z, 0.013884591539936838)
	p = math.FMA(p, z, 0.017359771921723003)
	p = math.FMA(p, z, 0.02237175346054121)
	p = math.FMA(p, z, 0.03038195933425965)
	p = math.FMA(p, z, 0.04464285682340162)
	p = math.FMA(p, z, 0.07500000000343142)
	return math.FMA(p, z, 0.16666666666665383)
}

// erfPoly approximates erf(x)/x - 1, where z = x² and |x| <= 1/2.
func erfPoly(z float64) float64 {
	p := math.FMA(1.4723218046126013e-06, z, -1.4845583989867147e-05)
	p = math.FMA(p, z, 0.00012053324322774366)
	p = math.FMA(p, z, -0.00085482975245531)
	p = math.FMA(p, z, 0.00522397737032759)
	p = math.FMA(p, z, -0.026866170632715805)
	p = math.FMA(p, z, 0.11283791670924813)
	p = math.FMA(p, z, -0.37612638903183465)
	return math.FMA(p, z, 0.12837916709551256)
}

// erfcPoly approximates (1 + 2x) * e^(x²) * erfc(x) - 1, where t = (x-3) / (x+3) and
// 1/2 <= x <= 27.5.
func erfcPoly(t float64) float64 {
	p := math.FMA(-1.4642139294885722e-08, t, 2.2313466213355297e-08)
	p = math.FMA(p, t, 1.096897282244345e-07)
	p = math.FMA(p, t, -1.2009568578757233e-07)
	p = math.FMA(p, t, -6.274688214312692e-07)
	p = math.FMA(p, t, 3.4304984282624284e-07)
	p = math.FMA(p, t, 3.480068943414362e-06)
	p = math.FMA(p, t, -7.259673075341422e-07)
	p = math.FMA(p, t, -2.0103790646848882e-05)
	p = math.FMA(p, t, 4.948047168362074e-06)
	p = math.FMA(p, t, 0.0001251001986725676)
	p = math.FMA(p, t, -0.00010515955886001622)
	p = math.FMA(p, t, -0.0007798324107185842)
	p = math.FMA(p, t, 0.001888690333568141)
	p = math.FMA(p, t, 0.0025293918296964008)
	p = math.FMA(p, t, -0.02377051491699467)
	p = math.FMA(p, t, 0.06830802734324097)
	p = math.FMA(p, t, -0.11927366341536638)
	p = math.FMA(p, t, 0.12964515870277896)
	p = math.FMA(p, t, -0.04756229435344992)
	p = math.FMA(p, t, -0.1356211061245813)
	return math.FMA(p, t, 0.25300805826972966)
}
